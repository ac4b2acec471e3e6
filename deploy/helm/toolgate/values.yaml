# docs/kubernetes.md explains these.

# There is no public image. Build the Dockerfile, push it, and name it here.
image:
  # For a repository that names none. A parent chart's global.imageRegistry comes first.
  registry: ""
  repository: ""
  tag: ""
  digest: "" # sha256:..., in the tag's place or beside it
  pullPolicy: IfNotPresent
  pullSecrets: [] # [{name: ...}]

# A count set by `kubectl scale` stays until this changes. With auto, the chart
# leaves the count to an autoscaler of your own.
replicas: 2
# Takes the place of replicas.
autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  metrics: [] # Kubernetes' default is 80% of the CPU request.
  behavior: {}

# File names and their text: the packs, and the schemas and keys that they name.
packs: {}
# Or the name of a ConfigMap of your own that holds such files.
existingConfigMap: ""
# More such ConfigMaps in this namespace, such as one for each team. Each is a folder of its own.
packConfigMaps: []

# A pack whose rules apply to every request, and which no other pack can weaken.
baseline:
  # Its text, and the schemas and keys that it names.
  pack: ""
  files: {}
  # Or a ConfigMap of your own, which holds it under the key.
  existingConfigMap: ""
  key: baseline.yaml

# The built-in proxy, on port 10000. Set networkPolicy.clients too.
proxy:
  enabled: false
  upstreams: [] # [https://api.openai.com, /anthropic=https://api.anthropic.com]
  # The names that Host may have. Empty accepts all.
  allowHosts: []
  # Has ca.crt, which verifies the upstreams in place of the system's CAs.
  caConfigMap: ""
  upstreamTimeout: "" # 15m
  clientTimeout: "" # 30s

store:
  # none: for packs that keep no state. file: one replica. postgres or valkey: any number.
  kind: none
  file:
    size: 1Gi
    storageClass: ""
    existingClaim: ""
  postgres:
    # Holds the postgres:// URL.
    secret: ""
    key: url
  valkey:
    # Holds the redis:// or rediss:// URL.
    secret: ""
    key: url

admin:
  enabled: false
  # Holds the token. Without one, set oidc, or a pack must have identity.jwt.
  secret: ""
  key: token
  # Where people reach the console, for links to it.
  url: ""
  # Sign-in with OpenID Connect. It needs the url and a store.
  oidc:
    issuer: ""
    clientID: ""
    # Holds the client's secret, unless it is a public client.
    secret: ""
    key: client-secret
    scopes: [] # [email, profile]
    groupsClaim: "" # groups
    session: "" # 8h
  # For the url's host and path. Add the controller to networkPolicy.admins.
  ingress:
    enabled: false
    className: ""
    annotations: {}
    tlsSecret: ""

tls:
  # Has tls.crt and tls.key. Naming it turns TLS on.
  secret: ""
  listeners: [grpc] # any of grpc, http, admin and proxy
  # Requires a client certificate that the Secret's ca.crt has signed.
  verifyClients: false

# Keep this equal to the proxy's limit on a request's body.
maxBody: 32MiB
# The memory limit is sized for this. Raise the two together.
maxInFlight: 128MiB
resources:
  requests: {cpu: 250m, memory: 512Mi}
  limits: {memory: 512Mi}

drain:
  # Time for the proxies to learn that a pod is going, while it still serves.
  delaySeconds: 5
  # Time for open streams to end. A model's answer can take minutes.
  timeoutSeconds: 120

# Only with several replicas.
disruptionBudget:
  enabled: true
  maxUnavailable: 1

# Each list holds NetworkPolicy peers. An empty list admits nobody.
networkPolicy:
  enabled: true
  # May reach the grpc and http ports.
  proxies:
    - namespaceSelector:
        matchLabels: {toolgate-client: "true"}
  # May reach the built-in proxy. Keep agents out of the list above.
  clients: []
  # May reach the http port, for /metrics.
  monitors: []
  # May reach the admin port.
  admins: []

serviceMonitor:
  enabled: false
  labels: {}
  interval: ""
  # How Prometheus verifies toolgate, if tls.listeners has http.
  tlsConfig: {}

service:
  # Any type but ClusterIP exposes every port, so keep the network policy on.
  type: ClusterIP
  clusterIP: "" # None makes it headless.
  loadBalancerSourceRanges: []
  externalTrafficPolicy: ""
  trafficDistribution: ""
  labels: {}
  annotations: {}

# With neither create nor a name, the pods use the namespace's default account.
serviceAccount:
  create: false
  name: ""
  labels: {}
  annotations: {}
  # toolgate never calls Kubernetes, but a sidecar may.
  automountToken: false

# Laid over runAsNonRoot and the runtime's seccomp profile. Where the platform
# chooses the user, as OpenShift does, set each of the three to auto.
podSecurityContext:
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
# Laid over a read-only root, no capabilities and no privilege escalation.
securityContext: {}

# More variables: a pack's secrets, OTEL_EXPORTER_OTLP_ENDPOINT, or as TOOLGATE_*
# any flag that the chart does not set.
env: []
envFrom: []
extraArgs: []
extraVolumes: []
extraVolumeMounts: []
initContainers: []
extraContainers: []
# More manifests, as objects or text. They are rendered as templates.
extraObjects: []

# Timing only, such as failureThreshold.
startupProbe: {}
readinessProbe: {}
livenessProbe: {}

rollingUpdate: {} # {maxUnavailable: 0, maxSurge: 1}
minReadySeconds: 0
revisionHistoryLimit: 10

nameOverride: ""
fullnameOverride: ""
namespaceOverride: ""
commonLabels: {}
commonAnnotations: {}
deploymentAnnotations: {}
podLabels: {}
podAnnotations: {}

nodeSelector: {}
tolerations: []
affinity: {}
# By default the pods spread over nodes. A constraint with no labelSelector gets the pods' own.
topologySpreadConstraints: []
priorityClassName: ""
runtimeClassName: ""
schedulerName: ""
hostAliases: []
dnsPolicy: ""
dnsConfig: {}
