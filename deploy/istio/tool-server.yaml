# toolgate in front of a tool server in the mesh, asked by that server's sidecar.
# CHANGE, in both resources: the namespace, the pods' label and the container's port, 8080.
# For a second server in a namespace, change both names too, or the first is left unguarded.
# docs/envoy.md explains the filters' settings.
apiVersion: networking.istio.io/v1alpha3
kind: EnvoyFilter
metadata: {name: toolgate, namespace: tools}
spec:
  workloadSelector:
    labels: {app: tool-server}
  configPatches:
    # toolgate comes last, so it is asked only about what the mesh's own policies let in.
    - applyTo: HTTP_FILTER
      match:
        context: SIDECAR_INBOUND
        listener:
          portNumber: 8080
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
                cluster_name: toolgate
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
        context: SIDECAR_INBOUND
        listener:
          portNumber: 8080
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
                cluster_name: toolgate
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
            toolgate.ext_authz:
              "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthzPerRoute
              check_settings:
                context_extensions: {hosts: any}
    # Tells the AuthorizationPolicy below that toolgate will be asked.
    - applyTo: HTTP_FILTER
      match:
        context: SIDECAR_INBOUND
        listener:
          portNumber: 8080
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
      match: {context: SIDECAR_INBOUND}
      patch:
        operation: MERGE
        value: {per_connection_buffer_limit_bytes: 33554432}
    # The way to toolgate: Istio's own cluster or, where a Sidecar hides that, the next one.
    # No route leads to either, so the server's own egress stays as it is.
    - applyTo: CLUSTER
      match: {context: SIDECAR_OUTBOUND}
      patch:
        operation: ADD
        value:
          name: toolgate
          lb_policy: CLUSTER_PROVIDED
          cluster_type:
            name: envoy.clusters.aggregate
            typed_config:
              "@type": type.googleapis.com/envoy.extensions.clusters.aggregate.v3.ClusterConfig
              clusters:
                - outbound|9001||toolgate.toolgate.svc.cluster.local
                - toolgate-by-dns
    # toolgate's Service, over the mesh's mTLS.
    - applyTo: CLUSTER
      match: {context: SIDECAR_OUTBOUND}
      patch:
        operation: ADD
        value:
          name: toolgate-by-dns
          type: STRICT_DNS
          connect_timeout: 1s
          load_assignment:
            cluster_name: toolgate-by-dns
            endpoints:
              - lb_endpoints:
                  - endpoint:
                      address:
                        socket_address: {address: toolgate.toolgate.svc.cluster.local, port_value: 9001}
          circuit_breakers:
            thresholds:
              - {max_connections: 65536, max_pending_requests: 65536, max_requests: 65536}
          typed_extension_protocol_options:
            envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
              "@type": type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions
              explicit_http_config:
                http2_protocol_options: {}
          transport_socket:
            name: envoy.transport_sockets.tls
            typed_config:
              "@type": type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext
              common_tls_context:
                alpn_protocols: [istio-h2, istio, h2]
                tls_params: {tls_maximum_protocol_version: TLSv1_3}
                tls_certificate_sds_secret_configs:
                  - name: default
                    sds_config: &agent
                      resource_api_version: V3
                      initial_fetch_timeout: 0s
                      api_config_source:
                        api_type: GRPC
                        transport_api_version: V3
                        set_node_on_first_message_only: true
                        grpc_services: [{envoy_grpc: {cluster_name: sds-grpc}}]
                combined_validation_context:
                  validation_context_sds_secret_config: {name: ROOTCA, sds_config: *agent}
                  default_validation_context:
                    match_typed_subject_alt_names:
                      - san_type: URI
                        matcher:
                          safe_regex: {regex: "spiffe://[^/]+/ns/toolgate/sa/[^/]+"}
---
# Istio skips without an error an EnvoyFilter that does not match, as on a TCP port.
# This refuses whatever would then pass unjudged.
apiVersion: security.istio.io/v1
kind: AuthorizationPolicy
metadata: {name: toolgate, namespace: tools}
spec:
  selector:
    matchLabels: {app: tool-server}
  action: DENY
  rules:
    - to:
        - operation: {ports: ["8080"]}
      when:
        - key: experimental.envoy.filters.http.toolgate[state]
          notValues: [attached]
