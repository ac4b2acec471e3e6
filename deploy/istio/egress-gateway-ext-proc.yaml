# egress-gateway.yaml with ext_proc alone, which can edit a request and judge data-flow.
# The resources have the same names, so applying either file replaces the other.
# docs/envoy.md explains the filters' settings.
apiVersion: networking.istio.io/v1alpha3
kind: EnvoyFilter
metadata:
  name: toolgate
  namespace: llm-egress
  annotations:
    # Keeps toolgate's cluster where istiod gives a gateway only those that it routes to.
    envoyfilter.istio.io/referenced-services: toolgate/toolgate.toolgate.svc.cluster.local
spec:
  workloadSelector:
    labels: {istio: llm-egress}
  configPatches:
    # toolgate comes last, so it is asked only about what the mesh's own policies let in.
    - applyTo: HTTP_FILTER
      match:
        context: GATEWAY
        listener:
          filterChain:
            filter:
              name: envoy.filters.network.http_connection_manager
              subFilter: {name: envoy.filters.http.router}
      patch:
        operation: INSERT_BEFORE
        value:
          name: toolgate.ext_proc
          typed_config:
            "@type": type.googleapis.com/envoy.extensions.filters.http.ext_proc.v3.ExternalProcessor
            grpc_service:
              envoy_grpc:
                cluster_name: outbound|9001||toolgate.toolgate.svc.cluster.local
                authority: toolgate.toolgate.svc.cluster.local
            processing_mode:
              request_header_mode: SEND
              request_body_mode: BUFFERED
              request_trailer_mode: SEND
              response_header_mode: SEND
              response_body_mode: FULL_DUPLEX_STREAMED
              response_trailer_mode: SEND
            allow_mode_override: true
            # Keep this above the semantic validator's timeout_ms and an approval's wait.
            message_timeout: 30s
            failure_mode_allow: false
            status_on_error: {code: ServiceUnavailable}
            mutation_rules: {allow_envoy: true}
            request_attributes:
              - connection.uri_san_peer_certificate
              - connection.dns_san_peer_certificate
              - connection.subject_peer_certificate
            response_attributes: [response.code_details, upstream.request_attempt_count, request.method]
    # On HTTP/2, a stream's window bounds its request.
    - applyTo: NETWORK_FILTER
      match:
        context: GATEWAY
        listener:
          filterChain:
            filter:
              name: envoy.filters.network.http_connection_manager
      patch:
        operation: MERGE
        value:
          typed_config:
            "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
            http2_protocol_options: {initial_stream_window_size: 33554432}
    # Tells the AuthorizationPolicy below that toolgate will be asked.
    - applyTo: HTTP_FILTER
      match:
        context: GATEWAY
        listener:
          filterChain:
            filter:
              name: envoy.filters.network.http_connection_manager
      patch:
        operation: INSERT_FIRST
        value:
          name: toolgate.attached
          typed_config:
            "@type": type.googleapis.com/envoy.extensions.filters.http.set_metadata.v3.Config
            metadata:
              - metadata_namespace: envoy.filters.http.toolgate
                value: {state: attached}
    # The default of 1 MiB bounds a body that Envoy holds.
    - applyTo: LISTENER
      match: {context: GATEWAY}
      patch:
        operation: MERGE
        value: {per_connection_buffer_limit_bytes: 33554432}
---
# Istio skips without an error an EnvoyFilter that does not match, as on a TCP port.
# This refuses whatever would then pass unjudged.
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata: {name: toolgate, namespace: llm-egress}
spec:
  selector:
    matchLabels: {istio: llm-egress}
  action: DENY
  rules:
    - when:
        - key: experimental.envoy.filters.http.toolgate[state]
          notValues: [attached]
