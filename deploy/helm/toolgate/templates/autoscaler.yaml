{{- if (.Values.autoscaling).enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "toolgate.metadata" (dict "root" .) | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "toolgate.name" . | quote }}}
  {{- with .Values.autoscaling }}
  minReplicas: {{ .minReplicas | default 2 }}
  maxReplicas: {{ .maxReplicas | default 10 }}
  {{- with .metrics }}
  metrics: {{ toJson . }}
  {{- end }}
  {{- with .behavior }}
  behavior: {{ toJson . }}
  {{- end }}
  {{- end }}
{{- end }}
