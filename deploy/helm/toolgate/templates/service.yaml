{{- $tls := include "toolgate.tlsOn" . }}
apiVersion: v1
kind: Service
metadata:
  {{- include "toolgate.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "toolgate.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: 9001, targetPort: grpc, appProtocol: {{ ternary "tls" "grpc" (contains "grpc" $tls) }}}
    - {name: http, port: 9002, targetPort: http, appProtocol: {{ ternary "https" "http" (contains "http" $tls) }}}
    {{- if .Values.admin.enabled }}
    - {name: admin, port: 9003, targetPort: admin, appProtocol: {{ ternary "https" "http" (contains "admin" $tls) }}}
    {{- end }}
