{{- if and (eq .Values.store.kind "file") (not .Values.store.file.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "toolgate.metadata" . | nindent 2 }}
  annotations:
    # Without its store, toolgate would let calls run again.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.store.file.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote .Values.store.file.size }}}
{{- end }}
