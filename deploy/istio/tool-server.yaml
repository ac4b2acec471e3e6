# toolgate in front of a tool server in the mesh, asked by that server's sidecar.
# CHANGE, in both resources: the namespace, the pods' label and the container's port.
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata: {name: toolgate, namespace: tools}
spec:
  selector:
    matchLabels: {app: tool-server}
  action: CUSTOM
  provider: {name: toolgate}
  # The whole port. A request that the rules leave out would pass unchecked.
  rules:
    - to:
        - operation: {ports: ["8080"]}
---
# Shows toolgate the responses. docs/envoy.md explains the filter's settings.
apiVersion: networking.istio.io/v1alpha3
kind: EnvoyFilter
metadata: {name: toolgate, namespace: tools}
spec:
  workloadSelector:
    labels: {app: tool-server}
  configPatches:
    - applyTo: HTTP_FILTER
      match:
        context: SIDECAR_INBOUND
        listener:
          portNumber: 8080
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
    # A sidecar takes every Host for its pod, so a client's Host must not choose the pack.
    # If packs differ by host, name this server's here, as in {pack: tool-server}.
    - applyTo: VIRTUAL_HOST
      match:
        context: SIDECAR_INBOUND
        routeConfiguration: {portNumber: 8080}
      patch:
        operation: MERGE
        value:
          typed_per_filter_config:
            envoy.filters.http.ext_authz:
              "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthzPerRoute
              check_settings:
                context_extensions: {hosts: any}
    # The default of 1 MiB bounds the response to a request that has no body.
    - applyTo: LISTENER
      match: {context: SIDECAR_INBOUND}
      patch:
        operation: MERGE
        value: {per_connection_buffer_limit_bytes: 33554432}
