{{- /* Values that could not take effect, or would let a call through. */}}
{{- with .Values }}
{{- if and (hasKey . "enabled") (not .enabled) }}
{{- fail (printf "enabled=false needs `condition: %s.enabled` on the parent chart's dependency." $.Chart.Name) }}
{{- end }}
{{- if not (and .image.repository (or .image.tag .image.digest)) }}
{{- fail "There is no public image. Build the Dockerfile, push it, and set image.repository, and image.tag or image.digest." }}
{{- end }}
{{- if and .image.registry (include "toolgate.namesRegistry" .image.repository) }}
{{- fail "image.repository names a registry already. Take it out there, or leave image.registry empty." }}
{{- end }}

{{- if and .packs .existingConfigMap }}
{{- fail "Set either packs or existingConfigMap, and not both." }}
{{- end }}
{{- if not (or .packs .existingConfigMap .packConfigMaps) }}
{{- fail "Set either packs or existingConfigMap, or list packConfigMaps." }}
{{- end }}
{{- $configMaps := concat (.packConfigMaps | default list) (list .existingConfigMap (include "toolgate.baselineConfigMap" $)) }}
{{- if .packs }}
{{- $configMaps = append $configMaps (include "toolgate.name" $) }}
{{- end }}
{{- if ne (len (compact $configMaps)) (len (compact $configMaps | uniq)) }}
{{- fail "One ConfigMap is named twice among the packs, packConfigMaps and the baseline. Give each its own." }}
{{- end }}
{{- with .baseline }}
{{- if and .pack .existingConfigMap }}
{{- fail "Set either baseline.pack or baseline.existingConfigMap, and not both." }}
{{- end }}
{{- if and .files (not .pack) }}
{{- fail "baseline.files are those that baseline.pack names. Set that too." }}
{{- end }}
{{- if hasKey (.files | default dict) (include "toolgate.baselineKey" $) }}
{{- fail "baseline.files would replace the baseline itself. Rename the file, or change baseline.key." }}
{{- end }}
{{- if and (ne (include "toolgate.baselineKey" $) "baseline.yaml") (not (or .pack .existingConfigMap)) }}
{{- fail "baseline.key needs baseline.existingConfigMap, or else there would be no baseline." }}
{{- end }}
{{- end }}

{{- if eq .store.kind "file" }}
{{- if or (gt (int .replicas) 1) (include "toolgate.autoscaled" $) }}
{{- fail "Replicas cannot share a file store, so each would let the same call through. Set replicas=1, or store.kind=postgres or valkey. Autoscaling needs one of those too." }}
{{- end }}
{{- if gt (include "toolgate.replicas" $ | int) 1 }}
{{- fail "The Deployment was scaled up, and replicas cannot share a file store. Run `kubectl scale --replicas=1` on it first." }}
{{- end }}
{{- if .rollingUpdate }}
{{- fail "With a file store the old pod stops first, so leave rollingUpdate empty." }}
{{- end }}
{{- end }}
{{- range $kind := list "postgres" "valkey" }}
{{- if ne (eq $.Values.store.kind $kind) (not (empty (get (get $.Values.store $kind | default dict) "secret"))) }}
{{- fail (printf "Set store.kind=%s and store.%s.secret together. The Secret holds the URL." $kind $kind) }}
{{- end }}
{{- end }}
{{- with .autoscaling }}
{{- $bounded := or (ne (.minReplicas | default 2 | int) 2) (ne (.maxReplicas | default 10 | int) 10) }}
{{- if and (or $bounded .metrics .behavior) (not .enabled) }}
{{- fail "The autoscaler's values need autoscaling.enabled." }}
{{- end }}
{{- if gt (.minReplicas | default 2 | int) (.maxReplicas | default 10 | int) }}
{{- fail "autoscaling.minReplicas is above autoscaling.maxReplicas." }}
{{- end }}
{{- end }}

{{- if and .tls.verifyClients (not .tls.secret) }}
{{- fail "tls.verifyClients needs tls.secret, or else clients would not be verified." }}
{{- end }}
{{- if and (has "proxy" .tls.listeners) (not (and .tls.secret (.proxy).enabled)) }}
{{- fail "proxy in tls.listeners needs tls.secret and proxy.enabled." }}
{{- end }}
{{- with .proxy }}
{{- if and (not .enabled) (values . | compact) }}
{{- fail "The proxy's values need proxy.enabled." }}
{{- end }}
{{- if and .enabled (not .upstreams) }}
{{- fail "proxy.enabled needs proxy.upstreams, such as https://api.openai.com." }}
{{- end }}
{{- end }}
{{- if ne (not (empty .networkPolicy.clients)) (not (empty (and .networkPolicy.enabled (.proxy).enabled))) }}
{{- fail "networkPolicy.clients lists who may reach the built-in proxy. Set it if, and only if, proxy.enabled and networkPolicy.enabled are both true." }}
{{- end }}

{{- if omit (.admin.oidc | default dict) "key" | values | compact }}
{{- if not (and .admin.enabled .admin.url .admin.oidc.issuer .admin.oidc.clientID) }}
{{- fail "OpenID sign-in needs admin.enabled, admin.url, admin.oidc.issuer and admin.oidc.clientID." }}
{{- end }}
{{- if eq .store.kind "none" }}
{{- fail "OpenID sign-in keeps its sessions in the store. Set store.kind." }}
{{- end }}
{{- end }}
{{- if .admin.ingress | default dict | values | compact }}
{{- if not (and .admin.ingress.enabled .admin.enabled .admin.url) }}
{{- fail "The console's Ingress needs admin.ingress.enabled, admin.enabled, and admin.url for its host." }}
{{- end }}
{{- if and .networkPolicy.enabled (not .networkPolicy.admins) }}
{{- fail "The network policy would keep the Ingress out. Add its controller to networkPolicy.admins." }}
{{- end }}
{{- end }}
{{- end }}
