# toolgate on an egress gateway that carries nothing but calls to models.
# vendor.yaml routes a vendor through it.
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
              request_header_mode: SKIP
              response_header_mode: SEND
              response_body_mode: FULL_DUPLEX_STREAMED
              response_trailer_mode: SEND
            allow_mode_override: true
            message_timeout: 30s
            status_on_error: {code: ServiceUnavailable}
            metadata_options:
              forwarding_namespaces:
                untyped: [envoy.filters.http.ext_authz]
            response_attributes: [response.code_details, upstream.request_attempt_count, request.method]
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
          name: toolgate.ext_authz
          typed_config:
            "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthz
            grpc_service:
              envoy_grpc:
                cluster_name: outbound|9001||toolgate.toolgate.svc.cluster.local
                authority: toolgate.toolgate.svc.cluster.local
              # Keep this above the semantic validator's timeout_ms and an approval's wait.
              timeout: 10s
            transport_api_version: V3
            failure_mode_allow: false
            status_on_error: {code: ServiceUnavailable}
            with_request_body:
              # 32 MiB, as the chart's maxBody.
              max_request_bytes: 33554432
              allow_partial_message: false
              pack_as_bytes: true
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
