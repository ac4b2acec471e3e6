# toolgate on one HTTPRoute of Envoy Gateway, with ext_proc alone. It can edit requests,
# and it leaves every SecurityPolicy as it is. Apply this file or ../policies.yaml, not both.
# CHANGE: the namespace "tools", and the HTTPRoute named "agents".
# For a second route there, add to each targetRefs. A copy with the same names would leave the first unguarded.
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: EnvoyExtensionPolicy
metadata:
  name: toolgate
  namespace: tools
  labels: {app.kubernetes.io/part-of: toolgate}
spec:
  targetRefs:
    - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: agents}
  # Keeps the Gateway's Lua and Wasm. Lists are not merged, so copy its extProc entries above toolgate's.
  mergeType: StrategicMerge
  extProc:
    - backendRefs:
        - {name: toolgate, namespace: toolgate, port: 9001}
      backendSettings:
        connection: {bufferLimit: 32Mi}
        circuitBreaker: {maxConnections: 65536, maxPendingRequests: 65536, maxParallelRequests: 65536}
      # Only in full duplex does Envoy Gateway send trailers, and bodies past its buffer of 32 KiB.
      # The upstream then gets a request in chunks, with no content-length.
      processingMode:
        request:
          body: FullDuplexStreamed
          attributes:
            # Whether the route takes every host, and the pack that it names.
            - xds.route_name
            - xds.route_metadata
            # The client's certificate.
            - connection.uri_san_peer_certificate
            - connection.dns_san_peer_certificate
            - connection.subject_peer_certificate
        response:
          body: FullDuplexStreamed
          # Tell a call that never reached its handler from one that may have run,
          # and a stream that only listens, which need not delay a shutdown.
          attributes: [response.code_details, upstream.request_attempt_count, request.method]
      metadata:
        # A token that a SecurityPolicy has verified. The ticket is for the moment
        # in which ../policies.yaml is still attached, so that nothing is judged twice.
        accessibleNamespaces: [envoy.filters.http.jwt_authn, envoy.filters.http.ext_authz]
      messageTimeout: 30s
      failOpen: false
      statusOnError: 503
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: BackendTrafficPolicy
metadata: {name: toolgate, namespace: tools}
spec:
  targetRefs:
    - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: agents}
  # Without this, the Gateway's rate limits and circuit breakers would be off for the route.
  mergeType: StrategicMerge
  # A retry is not checked again, so under the Gateway's retries one allowed call could run twice.
  retry: {numRetries: 0}
  timeout:
    # The defaults of 15 s and 5 minutes would cut a streamed answer, and a model that thinks for long.
    http: {requestTimeout: 0s, streamIdleTimeout: 900s}
  # The upstream gets 1,024 requests at a time, unless the Gateway sets a limit. For more:
  # circuitBreaker: {maxConnections: 65536, maxPendingRequests: 65536, maxParallelRequests: 65536}
---
# Lets the policy name a Service in another namespace. It replaces the grant of ../policies.yaml,
# so it lists that file's SecurityPolicy too, whose routes would otherwise answer 500.
apiVersion: gateway.networking.k8s.io/v1beta1
kind: ReferenceGrant
metadata: {name: tools, namespace: toolgate}
spec:
  from:
    - {group: gateway.envoyproxy.io, kind: SecurityPolicy, namespace: tools}
    - {group: gateway.envoyproxy.io, kind: EnvoyExtensionPolicy, namespace: tools}
  to:
    - {group: "", kind: Service, name: toolgate}
