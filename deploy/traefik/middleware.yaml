# The middleware of routes.yaml, for Traefik on Kubernetes. That file explains the settings.
apiVersion: traefik.io/v1alpha1
kind: Middleware
# CHANGE: the namespace of the routes that use it.
metadata: {name: toolgate, namespace: tools}
spec:
  forwardAuth:
    # The chart's Service, as release toolgate in namespace toolgate.
    address: http://toolgate.toolgate.svc.cluster.local:9002/authz?headers=upstream&hosts=any
    forwardBody: true
    maxBodySize: 4194304
    preserveRequestMethod: true
    trustForwardHeader: false
    authResponseHeaders: [X-Toolgate-Verdict, X-Toolgate-Decision-Id]
    authResponseHeadersRegex: '(?i)^x[-_]toolgate[-_]'
    addAuthCookiesToResponse: [toolgate-doctor]
