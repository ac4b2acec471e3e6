{{- define "toolgate.name" -}}
{{- ternary .Release.Name (printf "%s-toolgate" .Release.Name) (contains "toolgate" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "toolgate.selector" -}}
app.kubernetes.io/name: toolgate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "toolgate.metadata" -}}
name: {{ include "toolgate.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "toolgate.selector" . | nindent 2 }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The listeners that have TLS, joined by commas. */}}
{{- define "toolgate.tlsOn" -}}
{{- if .Values.tls.secret }}{{ join "," .Values.tls.listeners }}{{ end -}}
{{- end }}

{{/* Takes the root and a path. The probes need no client certificate. */}}
{{- define "toolgate.probe" -}}
{{- $tls := contains "http" (include "toolgate.tlsOn" .root) -}}
httpGet: {port: http, path: {{ .path }}, scheme: {{ ternary "HTTPS" "HTTP" $tls }}}
{{- end }}
