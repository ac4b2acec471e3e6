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
  ports:
    - {name: http, number: 80, targetPort: 443, protocol: HTTP}
    # Listed so that the VirtualService can refuse it. A sidecar lets an unknown port through.
    - {name: tls, number: 443, protocol: TLS}
---
# The vendor under a name that only the gateway knows. Under its own name, another
# namespace's ServiceEntry could take this one's place.
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata: {name: vendor-upstream, namespace: llm-egress}
spec:
  hosts: [api.openai.com.llm-egress.internal]
  exportTo: ["."]
  location: MESH_EXTERNAL
  resolution: DNS
  endpoints: [{address: api.openai.com}]
  ports:
    - {name: http, number: 443, protocol: HTTP}
---
# A host with no endpoints: a connection that is routed here is closed.
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata: {name: refused, namespace: llm-egress}
spec:
  hosts: [use-http-for-toolgate.invalid]
  resolution: STATIC
  ports:
    - {name: tls, number: 443, protocol: TLS}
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
  # What an agent encrypts itself, toolgate cannot read.
  tls:
    - match:
        - {gateways: [mesh], port: 443, sniHosts: [api.openai.com]}
      route:
        - destination:
            host: use-http-for-toolgate.invalid
            port: {number: 443}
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
            host: api.openai.com.llm-egress.internal
            port: {number: 443}
      # Istio retries by default, and a retry here is not checked again.
      retries: {attempts: 0}
      headers:
        request:
          # These name the mesh's pods, namespaces, labels and addresses.
          remove:
            - x-envoy-peer-metadata
            - x-envoy-peer-metadata-id
            - x-envoy-decorator-operation
            - x-envoy-external-address
            - x-forwarded-client-cert
            - x-forwarded-for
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
  host: api.openai.com.llm-egress.internal
  exportTo: ["."]
  trafficPolicy:
    tls:
      mode: SIMPLE
      sni: api.openai.com
      subjectAltNames: [api.openai.com]
