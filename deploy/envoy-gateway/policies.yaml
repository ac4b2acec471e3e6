# toolgate on one HTTPRoute of Envoy Gateway.
# CHANGE: the namespace "tools", and the Gateway and the HTTPRoute named "agents".
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: SecurityPolicy
metadata: {name: toolgate, namespace: tools}
spec:
  targetRefs:
    - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: agents}
  extAuth:
    grpc:
      backendRefs:
        - {name: toolgate, namespace: toolgate, port: 9001}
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
metadata: {name: toolgate, namespace: tools}
spec:
  targetRefs:
    - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: agents}
  extProc:
    - backendRefs:
        - {name: toolgate, namespace: toolgate, port: 9001}
      backendSettings:
        connection: {bufferLimit: 32Mi}
        circuitBreaker: {maxConnections: 65536, maxPendingRequests: 65536, maxParallelRequests: 65536}
      processingMode:
        # Sends the request's headers. Where the SecurityPolicy is not attached,
        # toolgate then stops a call before it runs.
        request: {}
        response:
          # The only mode in which Envoy Gateway sends trailers.
          body: FullDuplexStreamed
          # Tell a call that never reached its handler from one that may have run,
          # and a stream that only listens, which need not delay a shutdown.
          attributes: [response.code_details, upstream.request_attempt_count, request.method]
      metadata:
        # Carries the ticket, which says how to judge the response.
        accessibleNamespaces: [envoy.filters.http.ext_authz]
      messageTimeout: 30s
      failOpen: false
      statusOnError: 503
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: ClientTrafficPolicy
metadata: {name: toolgate, namespace: tools}
spec:
  targetRefs:
    - {group: gateway.networking.k8s.io, kind: Gateway, name: agents}
  # These bound a response in Buffered mode. The default is 32 KiB.
  connection: {bufferLimit: 32Mi}
  # On HTTP/2 a stream's window is its buffer limit. The default is 64 KiB.
  http2: {initialStreamWindowSize: 32Mi, initialConnectionWindowSize: 32Mi}
  timeout:
    # A model can think for longer than the default of 5 minutes.
    http: {streamIdleTimeout: 900s}
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: BackendTrafficPolicy
metadata: {name: toolgate, namespace: tools}
spec:
  targetRefs:
    - {group: gateway.networking.k8s.io, kind: HTTPRoute, name: agents}
  # Add no retry: a retry is not checked again, so one allowed call could run twice.
  timeout:
    # The default of 15 s would cut streamed answers.
    http: {requestTimeout: 0s}
  circuitBreaker: {maxConnections: 65536, maxPendingRequests: 65536, maxParallelRequests: 65536}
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
