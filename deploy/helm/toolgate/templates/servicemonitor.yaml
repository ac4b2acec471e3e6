{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- $metadata := include "toolgate.metadata" . | fromYaml }}
  {{- merge $metadata (dict "labels" .Values.serviceMonitor.labels) | toYaml | nindent 2 }}
spec:
  # Makes the job "toolgate", whatever the release's name.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "toolgate.selector" . | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      {{- if contains "http" (include "toolgate.tlsOn" .) }}
      scheme: https
      tlsConfig: {{ toJson .Values.serviceMonitor.tlsConfig }}
      {{- end }}
{{- end }}
