# toolgate on an egress gateway that carries nothing but calls to models. Istio
# builds no CUSTOM policy into a sidecar's outbound side, hence the gateway.
# vendor.yaml routes a vendor through it.
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata: {name: toolgate, namespace: llm-egress}
spec:
  selector:
    matchLabels: {istio: llm-egress}
  action: CUSTOM
  provider: {name: toolgate}
  # Everything. A request that the rules leave out would pass unchecked.
  rules:
    - {}
---
# Shows toolgate the responses. docs/envoy.md explains the filter's settings.
apiVersion: networking.istio.io/v1alpha3
kind: EnvoyFilter
metadata: {name: toolgate, namespace: llm-egress}
spec:
  workloadSelector:
    labels: {istio: llm-egress}
  configPatches:
    - applyTo: HTTP_FILTER
      match:
        context: GATEWAY
        listener:
          filterChain:
            filter:
              name: envoy.filters.network.http_connection_manager
              subFilter: {name: envoy.filters.http.ext_authz}
      patch:
        operation: INSERT_BEFORE
        value:
          name: envoy.filters.http.ext_proc
          typed_config:
            "@type": type.googleapis.com/envoy.extensions.filters.http.ext_proc.v3.ExternalProcessor
            grpc_service:
              envoy_grpc:
                cluster_name: outbound|9001||toolgate.toolgate.svc.cluster.local
                # The default is the cluster's name, which is no valid host.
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
    # The default of 1 MiB bounds the response to a request that has no body.
    - applyTo: LISTENER
      match: {context: GATEWAY}
      patch:
        operation: MERGE
        value: {per_connection_buffer_limit_bytes: 33554432}
