{{- $volumes := include "toolgate.volumes" . | fromYamlArray }}
{{- $stated := ternary "auto" (.Values.replicas | int | toString) (not (empty (include "toolgate.autoscaled" .))) }}
{{- $annotations := merge (dict "toolgate/replicas" $stated) (.Values.deploymentAnnotations | default dict) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "toolgate.metadata" (dict "root" . "annotations" $annotations) | nindent 2 }}
spec:
  {{- with include "toolgate.replicas" . }}
  replicas: {{ . }}
  {{- end }}
  {{- range $key, $value := pick .Values "revisionHistoryLimit" "minReadySeconds" }}
  {{ $key }}: {{ toJson $value }}
  {{- end }}
  strategy:
    {{- if eq .Values.store.kind "file" }}
    # The old pod holds the file's lock.
    type: Recreate
    {{- else }}
    type: RollingUpdate
    rollingUpdate: {{ mergeOverwrite (dict "maxUnavailable" 0 "maxSurge" 1) (.Values.rollingUpdate | default dict) | toJson }}
    {{- end }}
  selector:
    matchLabels:
      {{- include "toolgate.selector" . | nindent 6 }}
  # Nothing here depends on the packs' text: toolgate reloads them, so pods need not roll.
  template:
    metadata:
      labels: {{ merge (include "toolgate.selector" . | fromYaml) (.Values.podLabels | default dict) (.Values.commonLabels | default dict) | toJson }}
      annotations: {{ merge (dict) (.Values.podAnnotations | default dict) (.Values.commonAnnotations | default dict) | toJson }}
    spec:
      {{- with include "toolgate.serviceAccount" . }}
      serviceAccountName: {{ quote . }}
      {{- end }}
      automountServiceAccountToken: {{ (.Values.serviceAccount).automountToken | default false }}
      # Service links would add TOOLGATE_* variables, which is where flags are read from.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add .Values.drain.delaySeconds .Values.drain.timeoutSeconds 10 }}
      imagePullSecrets: {{ include "toolgate.pullSecrets" . }}
      {{- range $key := list "nodeSelector" "tolerations" "affinity" "priorityClassName" "runtimeClassName" "schedulerName" "hostAliases" "dnsPolicy" "dnsConfig" "initContainers" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        {{- $pods := dict "matchLabels" (include "toolgate.selector" . | fromYaml) }}
        {{- $overNodes := dict "topologyKey" "kubernetes.io/hostname" "maxSkew" 1 "whenUnsatisfiable" "ScheduleAnyway" }}
        {{- range .Values.topologySpreadConstraints | default (list $overNodes) }}
        - {{ set (deepCopy .) "labelSelector" (.labelSelector | default $pods) | toJson }}
        {{- end }}
      {{- $confined := dict "runAsNonRoot" true "fsGroupChangePolicy" "OnRootMismatch" "seccompProfile" (dict "type" "RuntimeDefault") }}
      {{- $user := ternary .Values.podSecurityContext (dict "runAsUser" 65532 "runAsGroup" 65532 "fsGroup" 65532) (hasKey .Values "podSecurityContext") }}
      {{- $context := mergeOverwrite $confined ($user | default dict) }}
      {{- range $key := list "runAsUser" "runAsGroup" "fsGroup" }}
      {{- if eq (get $context $key | toString) "auto" }}
      {{- $_ := unset $context $key }}
      {{- end }}
      {{- end }}
      securityContext: {{ toJson $context }}
      containers:
        - name: toolgate
          image: {{ include "toolgate.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            {{- include "toolgate.flags" . | trim | nindent 12 }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            {{- include "toolgate.variables" . | nindent 12 }}
            {{- range .Values.env }}
            - {{ toJson . }}
            {{- end }}
          {{- with .Values.envFrom }}
          envFrom: {{ toJson . }}
          {{- end }}
          ports:
            - {name: grpc, containerPort: 9001}
            - {name: http, containerPort: 9002}
            {{- if .Values.admin.enabled }}
            - {name: admin, containerPort: 9003}
            {{- end }}
            {{- if (.Values.proxy).enabled }}
            - {name: proxy, containerPort: 10000}
            {{- end }}
          # Many packs, or a store to migrate, can take longer than the liveness probe allows.
          {{ include "toolgate.probe" (dict "root" . "name" "startupProbe" "path" "/healthz" "timing" (dict "periodSeconds" 2 "timeoutSeconds" 2 "failureThreshold" 300)) }}
          {{ include "toolgate.probe" (dict "root" . "name" "readinessProbe" "path" "/readyz" "timing" (dict "periodSeconds" 2 "timeoutSeconds" 2)) }}
          # Slow to give up: a restart cuts every open stream.
          {{ include "toolgate.probe" (dict "root" . "name" "livenessProbe" "path" "/healthz" "timing" (dict "periodSeconds" 10 "timeoutSeconds" 5 "failureThreshold" 6)) }}
          resources: {{ toJson .Values.resources }}
          {{- $unprivileged := dict "readOnlyRootFilesystem" true "allowPrivilegeEscalation" false "capabilities" (dict "drop" (list "ALL")) }}
          securityContext: {{ mergeOverwrite $unprivileged (.Values.securityContext | default dict) | toJson }}
          # No subPath: the kubelet never updates such a mount.
          volumeMounts:
            {{- range $volumes }}
            - {name: {{ .name }}, mountPath: {{ quote .mountPath }}{{ if not .persistentVolumeClaim }}, readOnly: true{{ end }}}
            {{- end }}
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
        {{- range .Values.extraContainers }}
        - {{ toJson . }}
        {{- end }}
      volumes:
        {{- range $volumes }}
        - {{ omit . "mountPath" | toJson }}
        {{- end }}
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
