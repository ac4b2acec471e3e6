{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "toolgate.metadata" (dict "root" . "labels" .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "toolgate.selector" . | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      # The shipped alerts expect this job, whatever the names of the release and the chart.
      relabelings: [{action: replace, targetLabel: job, replacement: toolgate}]
      {{- with .Values.serviceMonitor.interval }}
      interval: {{ quote . }}
      {{- end }}
      {{- if contains "http" (include "toolgate.tlsOn" .) }}
      scheme: https
      tlsConfig: {{ toJson .Values.serviceMonitor.tlsConfig }}
      {{- end }}
{{- end }}
