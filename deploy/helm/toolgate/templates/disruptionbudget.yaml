{{- $several := or (include "toolgate.autoscaled" .) (gt (include "toolgate.replicas" . | int) 1) }}
{{- if and .Values.disruptionBudget.enabled $several }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "toolgate.metadata" (dict "root" .) | nindent 2 }}
spec:
  maxUnavailable: {{ .Values.disruptionBudget.maxUnavailable }}
  selector:
    matchLabels:
      {{- include "toolgate.selector" . | nindent 6 }}
{{- end }}
