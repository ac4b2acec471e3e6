{{- if (.Values.serviceAccount).create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- $account := .Values.serviceAccount }}
  {{- include "toolgate.metadata" (dict "root" . "name" $account.name "labels" $account.labels "annotations" $account.annotations) | nindent 2 }}
automountServiceAccountToken: false
{{- end }}
