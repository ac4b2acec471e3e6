# toolgate on one HTTPRoute of Envoy Gateway, with ext_authz and ext_proc.
# Apply this file or ext-proc/policies.yaml, not both.
# CHANGE: the namespace "tools", and the HTTPRoute named "agents".
# For a second route there, add to each targetRefs. A copy with the same names would leave the first unguarded.
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: SecurityPolicy
metadata:
  name: toolgate
  namespace: tools
  labels: {app.kubernetes.io/part-of: toolgate}
spec:
  targetRefs:
    - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: agents}
  # Without this, the Gateway's API keys, JWTs and access rules would be off for the route.
  mergeType: StrategicMerge
  extAuth:
    grpc:
      # Not backendRefs, though Envoy Gateway prefers it: in a merge, that list would
      # take the place of the Gateway's own authorizer. This field gives way to it.
      backendRef: {name: toolgate, namespace: toolgate, port: 9001}
      backendSettings:
        connection: {bufferLimit: 32Mi}
        # Past the defaults of 1,024, Envoy would refuse ordinary requests.
        circuitBreaker: {maxConnections: 65536, maxPendingRequests: 65536, maxParallelRequests: 65536}
    # The route in gateway.yaml takes every host, so a client's Host must not choose the pack.
    # Name the pack here as "pack", or give the route hostnames and remove this.
    contextExtensions:
      - {name: hosts, type: Value, value: any}
    # Add no headersToExtAuth: it hides all other headers from toolgate.
    bodyToExtAuth:
      # 32 MiB, as the chart's maxBody.
      maxRequestBytes: 33554432
      # From Envoy Gateway 1.10 on, add packAsBytes: true.
    # Keep this above the semantic validator's timeout_ms and an approval's wait.
    timeout: 10s
    # While toolgate is down nothing passes, and clients get a status that they retry.
    failOpen: false
    statusOnError: 503
---
# Shows toolgate the responses. It must have the same targets as the SecurityPolicy.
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
      processingMode:
        # Sends the request's headers. Where the SecurityPolicy is not attached,
        # toolgate then stops a call before it runs.
        request:
          attributes:
            # Whether the route takes every host, and the pack that it names.
            - xds.route_name
            - xds.route_metadata
            # The client's certificate.
            - connection.uri_san_peer_certificate
            - connection.dns_san_peer_certificate
            - connection.subject_peer_certificate
        response:
          # The only mode in which Envoy Gateway sends trailers.
          body: FullDuplexStreamed
          # Tell a call that never reached its handler from one that may have run,
          # and a stream that only listens, which need not delay a shutdown.
          attributes: [response.code_details, upstream.request_attempt_count, request.method]
      metadata:
        # Carries the ticket, which says that the request was judged, and how to judge the response.
        accessibleNamespaces: [envoy.filters.http.ext_authz]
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
# Lets the policies name a Service in another namespace.
apiVersion: gateway.networking.k8s.io/v1beta1
kind: ReferenceGrant
metadata: {name: tools, namespace: toolgate}
spec:
  from:
    - {group: gateway.envoyproxy.io, kind: SecurityPolicy, namespace: tools}
    - {group: gateway.envoyproxy.io, kind: EnvoyExtensionPolicy, namespace: tools}
  to:
    - {group: "", kind: Service, name: toolgate}
