{{/* The flags that the values set, as a YAML list. */}}
{{- define "toolgate.flags" -}}
{{- if or .Values.packs .Values.existingConfigMap }}
- --pack=/etc/toolgate/packs
{{- end }}
{{- range .Values.packConfigMaps }}
- --pack=/etc/toolgate/teams/{{ . }}
{{- end }}
{{- if include "toolgate.baselineConfigMap" . }}
- --baseline=/etc/toolgate/baseline/{{ include "toolgate.baselineKey" . }}
{{- end }}
- --grpc=:9001
- --http=:9002
- --max-body={{ .Values.maxBody }}
- --max-in-flight={{ .Values.maxInFlight }}
- --drain-delay={{ .Values.drain.delaySeconds }}s
- --drain-timeout={{ .Values.drain.timeoutSeconds }}s
{{- if .Values.admin.enabled }}
- --admin=:9003
{{- end }}
{{- with .Values.admin.url }}
- {{ printf "--admin-url=%s" . | quote }}
{{- end }}
{{- with .Values.admin.oidc }}
{{- $flags := dict "issuer" .issuer "client-id" .clientID "scopes" (join "," .scopes) "groups-claim" .groupsClaim "session" .session }}
{{- range $flag, $value := $flags }}
{{- if $value }}
- {{ printf "--oidc-%s=%s" $flag $value | quote }}
{{- end }}
{{- end }}
{{- end }}
{{- if (.Values.proxy).enabled }}
- --listen=:10000
{{- range .Values.proxy.upstreams }}
- {{ printf "--upstream=%s" . | quote }}
{{- end }}
{{- range .Values.proxy.allowHosts }}
- {{ printf "--allow-host=%s" . | quote }}
{{- end }}
{{- if .Values.proxy.caConfigMap }}
- --upstream-ca=/etc/toolgate/upstream-ca/ca.crt
{{- end }}
{{- with .Values.proxy.upstreamTimeout }}
- --upstream-timeout={{ . }}
{{- end }}
{{- with .Values.proxy.clientTimeout }}
- --client-timeout={{ . }}
{{- end }}
{{- end }}
{{- if .Values.tls.secret }}
- --tls-on={{ include "toolgate.tlsOn" . }}
- --tls-cert=/etc/toolgate/tls/tls.crt
- --tls-key=/etc/toolgate/tls/tls.key
{{- end }}
{{- if .Values.tls.verifyClients }}
- --tls-client-ca=/etc/toolgate/tls/ca.crt
{{- end }}
{{- end }}

{{/* The variables that the values set, as a YAML list. */}}
{{- define "toolgate.variables" -}}
- name: TOOLGATE_STORE
  {{- if eq .Values.store.kind "file" }}
  value: /data/toolgate.db
  {{- else if ne .Values.store.kind "none" }}
  {{- $url := get .Values.store .Values.store.kind | default dict }}
  valueFrom:
    secretKeyRef: {name: {{ toJson $url.secret }}, key: {{ $url.key | default "url" | quote }}}
  {{- else }}
  # No such folder exists, so a pack that keeps state fails closed
  # rather than keeping a file in each replica.
  value: /set-store.kind-in-the-chart/toolgate.db
  {{- end }}
{{- if and .Values.admin.enabled .Values.admin.secret }}
- name: TOOLGATE_ADMIN_TOKEN
  valueFrom:
    secretKeyRef: {name: {{ quote .Values.admin.secret }}, key: {{ quote .Values.admin.key }}}
{{- end }}
{{- with (.Values.admin.oidc).secret }}
- name: TOOLGATE_OIDC_CLIENT_SECRET
  valueFrom:
    secretKeyRef: {name: {{ quote . }}, key: {{ $.Values.admin.oidc.key | default "client-secret" | quote }}}
{{- end }}
{{- end }}

{{/* The chart's own volumes, each with the folder where it is mounted, as a YAML list. */}}
{{- define "toolgate.volumes" -}}
{{- $name := include "toolgate.name" . }}
{{- if or .Values.packs .Values.existingConfigMap }}
- name: packs
  mountPath: /etc/toolgate/packs
  configMap: {name: {{ .Values.existingConfigMap | default $name | quote }}}
{{- end }}
{{- range $index, $configMap := .Values.packConfigMaps }}
- name: team-{{ $index }}
  mountPath: /etc/toolgate/teams/{{ $configMap }}
  configMap: {name: {{ quote $configMap }}}
{{- end }}
{{- with include "toolgate.baselineConfigMap" . }}
- name: baseline
  mountPath: /etc/toolgate/baseline
  configMap: {name: {{ quote . }}}
{{- end }}
{{- with (.Values.proxy).caConfigMap }}
- name: upstream-ca
  mountPath: /etc/toolgate/upstream-ca
  configMap: {name: {{ quote . }}}
{{- end }}
{{- with .Values.tls.secret }}
- name: tls
  mountPath: /etc/toolgate/tls
  secret: {secretName: {{ quote . }}}
{{- end }}
{{- if eq .Values.store.kind "file" }}
- name: store
  mountPath: /data
  persistentVolumeClaim: {claimName: {{ .Values.store.file.existingClaim | default $name | quote }}}
{{- end }}
{{- end }}

{{/* Empty if there is no baseline. */}}
{{- define "toolgate.baselineConfigMap" -}}
{{- with .Values.baseline }}
{{- if .pack }}{{ include "toolgate.name" $ }}-baseline{{ else }}{{ .existingConfigMap | default "" }}{{ end }}
{{- end }}
{{- end }}

{{- define "toolgate.baselineKey" -}}
{{- (.Values.baseline).key | default "baseline.yaml" -}}
{{- end }}
