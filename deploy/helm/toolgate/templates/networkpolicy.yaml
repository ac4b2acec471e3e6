{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "toolgate.metadata" (dict "root" .) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "toolgate.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  # A rule with no peers would admit everybody, so such a rule is left out.
  ingress:
    {{- with .Values.networkPolicy.proxies }}
    - from: {{ toJson . }}
      ports: [{port: 9001}, {port: 9002}]
    {{- end }}
    {{- with .Values.networkPolicy.clients }}
    - from: {{ toJson . }}
      ports: [{port: 10000}]
    {{- end }}
    {{- with .Values.networkPolicy.monitors }}
    - from: {{ toJson . }}
      ports: [{port: 9002}]
    {{- end }}
    {{- with .Values.networkPolicy.admins }}
    - from: {{ toJson . }}
      ports: [{port: 9003}]
    {{- end }}
{{- end }}
