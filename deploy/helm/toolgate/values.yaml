# docs/kubernetes.md explains these.

# There is no public image. Build the Dockerfile, push it, and name it here.
image:
  repository: ""
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: [] # [{name: ...}]

replicas: 2

# File names and their text: the packs, and the schemas and keys that they name.
packs: {}
# Or the name of a ConfigMap of your own that holds such files.
existingConfigMap: ""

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
  # Holds the token. Without one, a pack must have identity.jwt.
  secret: ""
  key: token
  # Where people reach the console, for links to it.
  url: ""

tls:
  # Has tls.crt and tls.key. Naming it turns TLS on.
  secret: ""
  listeners: [grpc] # any of grpc, http and admin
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
  # May reach the http port, for /metrics.
  monitors: []
  # May reach the admin port.
  admins: []

serviceMonitor:
  enabled: false
  labels: {}
  # How Prometheus verifies toolgate, if tls.listeners has http.
  tlsConfig: {}

# More variables: a pack's secrets, OTEL_EXPORTER_OTLP_ENDPOINT, or any flag as TOOLGATE_*.
env: []

podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
