{{- if (.Values.admin.ingress).enabled }}
{{- $ingress := .Values.admin.ingress }}
{{- $url := urlParse .Values.admin.url }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "toolgate.metadata" (dict "root" . "annotations" $ingress.annotations) | nindent 2 }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $ingress.tlsSecret }}
  tls: [{secretName: {{ quote . }}, hosts: [{{ quote $url.hostname }}]}]
  {{- end }}
  rules:
    - host: {{ quote $url.hostname }}
      http:
        paths:
          - path: {{ trimSuffix "/" $url.path | default "/" | quote }}
            pathType: Prefix
            backend:
              service: {name: {{ include "toolgate.name" . | quote }}, port: {name: admin}}
{{- end }}
