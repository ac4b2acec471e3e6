{{- if .Values.packs }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "toolgate.metadata" (dict "root" .) | nindent 2 }}
data:
  {{- range $file, $text := .Values.packs }}
  {{ quote $file }}: {{ toJson $text }}
  {{- end }}
{{- end }}
