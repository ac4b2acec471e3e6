# envoy.yaml with a vendor's API as the upstream, over verified TLS.
#
#   SDK --http--> Envoy --TLS--> vendor
#                   '--> toolgate (ext_authz, ext_proc)
#
# Only the route and the last cluster differ from envoy.yaml, which explains the rest.

static_resources:
  listeners:
    - name: agents
      # CHANGE: where clients connect. Their keys come here as plain HTTP.
      address:
        socket_address: {address: 0.0.0.0, port_value: 10000}
      per_connection_buffer_limit_bytes: 33554432
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: agents
                use_remote_address: true
                stream_idle_timeout: 900s
                upgrade_configs:
                  - upgrade_type: websocket

                route_config:
                  virtual_hosts:
                    - name: upstream
                      domains: ["*"]
                      typed_per_filter_config:
                        envoy.filters.http.ext_authz:
                          "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthzPerRoute
                          check_settings:
                            # This takes any Host that a client writes, so toolgate must not
                            # choose a pack by it. Remove this once domains lists your hosts.
                            context_extensions: {hosts: any}
                      routes:
                        - match: {prefix: /}
                          route:
                            cluster: upstream
                            timeout: 0s
                            # CHANGE: the vendor's host. The cluster below takes it from here.
                            host_rewrite_literal: &vendor api.openai.com
                          # The vendor has no need of the agents' addresses.
                          request_headers_to_remove: [x-forwarded-for, x-envoy-external-address]

                http_filters:
                  - name: envoy.filters.http.ext_proc
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_proc.v3.ExternalProcessor
                      grpc_service:
                        envoy_grpc: {cluster_name: toolgate_responses}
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
                  - name: envoy.filters.http.ext_authz
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthz
                      transport_api_version: V3
                      grpc_service:
                        envoy_grpc: {cluster_name: toolgate}
                        timeout: 10s
                      failure_mode_allow: false
                      status_on_error: {code: ServiceUnavailable}
                      with_request_body:
                        max_request_bytes: 33554432
                        allow_partial_message: false
                        pack_as_bytes: true
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
                      suppress_envoy_headers: true

  clusters:
    - name: toolgate
      type: STATIC
      connect_timeout: 1s
      per_connection_buffer_limit_bytes: 33554432
      typed_extension_protocol_options: &grpc
        envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
          "@type": type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions
          explicit_http_config:
            http2_protocol_options: {}
      circuit_breakers: &limits
        thresholds:
          - {max_connections: 65536, max_pending_requests: 65536, max_requests: 65536}
      load_assignment:
        cluster_name: toolgate
        endpoints: &toolgate
          - lb_endpoints:
              - endpoint:
                  # CHANGE: toolgate's --grpc address. A host name needs
                  # type: STRICT_DNS, in this cluster and the next.
                  address:
                    socket_address: {address: 127.0.0.1, port_value: 9001}

    - name: toolgate_responses
      type: STATIC
      connect_timeout: 1s
      per_connection_buffer_limit_bytes: 33554432
      typed_extension_protocol_options: *grpc
      circuit_breakers: *limits
      load_assignment:
        cluster_name: toolgate_responses
        endpoints: *toolgate

    - name: upstream
      type: LOGICAL_DNS
      # The default prefers IPv6, even on a host that has no route for it.
      dns_lookup_family: V4_PREFERRED
      connect_timeout: 5s
      circuit_breakers: *limits
      load_assignment:
        cluster_name: upstream
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: *vendor, port_value: 443}
      transport_socket:
        name: envoy.transport_sockets.tls
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext
          sni: *vendor
          common_tls_context:
            # Envoy's default for an upstream stops at TLS 1.2.
            tls_params: {tls_maximum_protocol_version: TLSv1_3}
            # Envoy verifies neither the signer nor the name unless it is told to.
            validation_context:
              # CHANGE, unless this is Debian, Ubuntu, Alpine or Envoy's own image.
              trusted_ca: {filename: /etc/ssl/certs/ca-certificates.crt}
              match_typed_subject_alt_names:
                - {san_type: DNS, matcher: {exact: *vendor}}
