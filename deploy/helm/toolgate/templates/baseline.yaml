{{- if (.Values.baseline).pack }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "toolgate.metadata" (dict "root" . "name" (include "toolgate.baselineConfigMap" .)) | nindent 2 }}
data:
  {{ include "toolgate.baselineKey" . | quote }}: {{ toJson .Values.baseline.pack }}
  {{- range $file, $text := .Values.baseline.files }}
  {{ quote $file }}: {{ toJson $text }}
  {{- end }}
{{- end }}
