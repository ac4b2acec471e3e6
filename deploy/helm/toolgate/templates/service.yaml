{{- $tls := include "toolgate.tlsOn" . }}
{{- $service := .Values.service | default dict }}
apiVersion: v1
kind: Service
metadata:
  {{- include "toolgate.metadata" (dict "root" . "labels" $service.labels "annotations" $service.annotations) | nindent 2 }}
spec:
  {{- range $key, $value := omit $service "labels" "annotations" }}
  {{- if $value }}
  {{ $key }}: {{ toJson $value }}
  {{- end }}
  {{- end }}
  selector:
    {{- include "toolgate.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: 9001, targetPort: grpc, appProtocol: {{ ternary "tls" "grpc" (contains "grpc" $tls) }}}
    - {name: http, port: 9002, targetPort: http, appProtocol: {{ ternary "https" "http" (contains "http" $tls) }}}
    {{- if .Values.admin.enabled }}
    - {name: admin, port: 9003, targetPort: admin, appProtocol: {{ ternary "https" "http" (contains "admin" $tls) }}}
    {{- end }}
    {{- if (.Values.proxy).enabled }}
    - {name: proxy, port: 10000, targetPort: proxy, appProtocol: {{ ternary "https" "http" (contains "proxy" $tls) }}}
    {{- end }}
