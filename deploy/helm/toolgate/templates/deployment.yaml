{{- $name := include "toolgate.name" . }}
{{- $file := eq .Values.store.kind "file" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "toolgate.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if $file }}
    # The old pod holds the file's lock.
    type: Recreate
    {{- else }}
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
    {{- end }}
  selector:
    matchLabels:
      {{- include "toolgate.selector" . | nindent 6 }}
  # Nothing here depends on the packs' text: toolgate reloads them, so pods need not roll.
  template:
    metadata:
      labels:
        {{- merge (include "toolgate.selector" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      automountServiceAccountToken: false
      # Service links would add TOOLGATE_* variables, which is where flags are read from.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add .Values.drain.delaySeconds .Values.drain.timeoutSeconds 10 }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "toolgate.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: toolgate
          image: {{ printf "%s:%s" .Values.image.repository .Values.image.tag | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --pack=/etc/toolgate/packs
            - --grpc=:9001
            - --http=:9002
            - --max-body={{ .Values.maxBody }}
            - --max-in-flight={{ .Values.maxInFlight }}
            - --drain-delay={{ .Values.drain.delaySeconds }}s
            - --drain-timeout={{ .Values.drain.timeoutSeconds }}s
            {{- if .Values.admin.enabled }}
            - --admin=:9003
            {{- end }}
            {{- with .Values.admin.url }}
            - {{ printf "--admin-url=%s" . | quote }}
            {{- end }}
            {{- if .Values.tls.secret }}
            - --tls-on={{ include "toolgate.tlsOn" . }}
            - --tls-cert=/etc/toolgate/tls/tls.crt
            - --tls-key=/etc/toolgate/tls/tls.key
            {{- end }}
            {{- if .Values.tls.verifyClients }}
            - --tls-client-ca=/etc/toolgate/tls/ca.crt
            {{- end }}
          env:
            - name: TOOLGATE_STORE
              {{- if $file }}
              value: /data/toolgate.db
              {{- else if ne .Values.store.kind "none" }}
              {{- $url := get .Values.store .Values.store.kind }}
              valueFrom:
                secretKeyRef: {name: {{ quote $url.secret }}, key: {{ quote $url.key }}}
              {{- else }}
              # No such folder exists, so a pack that keeps state fails closed
              # rather than keeping a file in each replica.
              value: /set-store.kind-in-the-chart/toolgate.db
              {{- end }}
            {{- if and .Values.admin.enabled .Values.admin.secret }}
            - name: TOOLGATE_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: {{ quote .Values.admin.secret }}, key: {{ quote .Values.admin.key }}}
            {{- end }}
            {{- range .Values.env }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: grpc, containerPort: 9001}
            - {name: http, containerPort: 9002}
            {{- if .Values.admin.enabled }}
            - {name: admin, containerPort: 9003}
            {{- end }}
          readinessProbe:
            {{- include "toolgate.probe" (dict "root" . "path" "/readyz") | nindent 12 }}
            periodSeconds: 2
            timeoutSeconds: 2
          # Slow to give up: a restart cuts every open stream.
          livenessProbe:
            {{- include "toolgate.probe" (dict "root" . "path" "/healthz") | nindent 12 }}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson .Values.resources }}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          # No subPath: the kubelet never updates such a mount.
          volumeMounts:
            - {name: packs, mountPath: /etc/toolgate/packs, readOnly: true}
            {{- if .Values.tls.secret }}
            - {name: tls, mountPath: /etc/toolgate/tls, readOnly: true}
            {{- end }}
            {{- if $file }}
            - {name: store, mountPath: /data}
            {{- end }}
      volumes:
        - name: packs
          configMap: {name: {{ .Values.existingConfigMap | default $name | quote }}}
        {{- with .Values.tls.secret }}
        - name: tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- if $file }}
        - name: store
          persistentVolumeClaim: {claimName: {{ .Values.store.file.existingClaim | default $name | quote }}}
        {{- end }}
