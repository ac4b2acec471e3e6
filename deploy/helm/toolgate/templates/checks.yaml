{{- with .Values }}
{{- if not (and .image.repository .image.tag) }}
{{- fail "There is no public image. Build the Dockerfile, push it, and set image.repository and image.tag." }}
{{- end }}
{{- if eq (empty .packs) (empty .existingConfigMap) }}
{{- fail "Set either packs or existingConfigMap, and not both." }}
{{- end }}
{{- if and (eq .store.kind "file") (gt (int .replicas) 1) }}
{{- fail "Replicas cannot share a file store, so each would let the same call through. Set replicas=1, or store.kind=postgres or valkey." }}
{{- end }}
{{- range $kind := list "postgres" "valkey" }}
{{- if ne (eq $.Values.store.kind $kind) (not (empty (get (get $.Values.store $kind | default dict) "secret"))) }}
{{- fail (printf "Set store.kind=%s and store.%s.secret together. The Secret holds the URL." $kind $kind) }}
{{- end }}
{{- end }}
{{- if and .tls.verifyClients (not .tls.secret) }}
{{- fail "tls.verifyClients needs tls.secret, or else clients would not be verified." }}
{{- end }}
{{- range .env }}
{{- if eq .name "TOOLGATE_STORE" }}
{{- fail "Choose the store with store.kind, and not with TOOLGATE_STORE in env." }}
{{- end }}
{{- end }}
{{- end }}
