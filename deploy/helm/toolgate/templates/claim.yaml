{{- if and (eq .Values.store.kind "file") (not .Values.store.file.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  # Kept: without its store, toolgate would let calls run again.
  {{- include "toolgate.metadata" (dict "root" . "annotations" (dict "helm.sh/resource-policy" "keep")) | nindent 2 }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.store.file.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote .Values.store.file.size }}}
{{- end }}
