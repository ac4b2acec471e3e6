# Routes a vendor through the gateway of egress-gateway.yaml.
#
#   agent --http--> sidecar --mTLS--> gateway --TLS--> vendor
#                                        '--> toolgate
#
# CHANGE: api.openai.com, everywhere. docs/istio.md says how to add a second vendor.
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata: {name: vendor, namespace: llm-egress}
spec:
  hosts: [api.openai.com]
  location: MESH_EXTERNAL
  resolution: DNS
  # No port 443 for agents: what they encrypt themselves, toolgate cannot read.
  ports:
    - {name: http, number: 80, targetPort: 443, protocol: HTTP}
---
apiVersion: networking.istio.io/v1
kind: Gateway
metadata: {name: vendor, namespace: llm-egress}
spec:
  selector: {istio: llm-egress}
  servers:
    - hosts: [api.openai.com]
      port: {name: https-vendor, number: 443, protocol: HTTPS}
      # Gives toolgate the agent's principal.
      tls: {mode: ISTIO_MUTUAL}
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: vendor, namespace: llm-egress}
spec:
  hosts: [api.openai.com]
  gateways: [mesh, vendor]
  http:
    - match:
        - {gateways: [mesh], port: 80}
      route:
        - destination:
            host: llm-egress.llm-egress.svc.cluster.local
            subset: vendor
            port: {number: 443}
    - match:
        - {gateways: [vendor]}
      route:
        - destination:
            host: api.openai.com
            port: {number: 80}
      # Istio retries by default, and a retry here is not checked again.
      retries: {attempts: 0}
      headers:
        request:
          remove: [x-forwarded-client-cert, x-forwarded-for, x-envoy-external-address]
---
# From the sidecars to the gateway, which picks its server by the SNI.
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: llm-egress, namespace: llm-egress}
spec:
  host: llm-egress.llm-egress.svc.cluster.local
  subsets:
    - name: vendor
      trafficPolicy:
        tls: {mode: ISTIO_MUTUAL, sni: api.openai.com}
---
# From the gateway to the vendor, verified against the gateway's system certificates.
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: vendor, namespace: llm-egress}
spec:
  host: api.openai.com
  exportTo: ["."]
  trafficPolicy:
    tls:
      mode: SIMPLE
      sni: api.openai.com
      subjectAltNames: [api.openai.com]
