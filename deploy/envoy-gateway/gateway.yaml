# A Gateway and a route for policies.yaml to attach to. Skip this file if you have your own.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: agents, namespace: tools}
spec:
  # CHANGE: your GatewayClass.
  gatewayClassName: eg
  listeners:
    - {name: http, port: 80, protocol: HTTP}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: agents, namespace: tools}
spec:
  parentRefs:
    - name: agents
  rules:
    # CHANGE: the server behind the gate.
    - backendRefs:
        - {name: tool-server, port: 8080}
