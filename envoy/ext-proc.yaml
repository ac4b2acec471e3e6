# Envoy in front of an LLM API or a tool server, with ext_proc alone: one filter
# shows toolgate every request and its response, and toolgate can edit both.
#
#   client --> Envoy --> upstream
#                '--> toolgate (ext_proc)
#
# Copy this file and change the three addresses marked CHANGE. Each address is
# written once, so text replacement can move it. There is no admin listener.

static_resources:
  listeners:
    - name: agents
      # CHANGE: where clients connect. This is every interface, as a container needs.
      address:
        socket_address: {address: 0.0.0.0, port_value: 10000}
      # 32 MiB, as toolgate's --max-body. Envoy answers 413 past it. The default
      # is 1 MiB, less than one turn of a coding agent.
      per_connection_buffer_limit_bytes: 33554432
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: agents
                # On HTTP/2, a stream's window is its buffer limit.
                http2_protocol_options: {initial_stream_window_size: 33554432}
                # Treats clients as external, so Envoy drops their x-envoy-retry-on.
                use_remote_address: true
                # A model can think for longer than the default of 5 minutes.
                stream_idle_timeout: 900s
                # Lets an upgrade reach toolgate, whose 426 makes a client fall
                # back to HTTP. Without this, Envoy answers 403 itself.
                upgrade_configs:
                  - upgrade_type: websocket

                route_config:
                  virtual_hosts:
                    - name: upstream
                      domains: ["*"]
                      routes:
                        - match: {prefix: /}
                          route:
                            cluster: upstream
                            # The default of 15 s would cut streamed answers.
                            timeout: 0s
                            # Add no retry_policy: a retry is not checked again,
                            # so one allowed call could run twice.

                http_filters:
                  # A compressor and jwt_authn go above this filter.
                  - name: envoy.filters.http.ext_proc
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_proc.v3.ExternalProcessor
                      grpc_service:
                        envoy_grpc: {cluster_name: toolgate}
                        # The route takes any Host that a client writes, so toolgate must not
                        # choose a pack by it. Remove this once domains lists your hosts.
                        initial_metadata: [{key: toolgate-hosts, value: any}]
                      processing_mode:
                        request_header_mode: SEND
                        # Envoy holds the whole request until toolgate has judged it.
                        request_body_mode: BUFFERED
                        # Without this, a request with trailers and no body could go unjudged.
                        request_trailer_mode: SEND
                        response_header_mode: SEND
                        # Lets toolgate send at any time: a keep-alive while it holds
                        # a call, or an error when the upstream stalls.
                        response_body_mode: FULL_DUPLEX_STREAMED
                        response_trailer_mode: SEND
                      # Needed only if you change response_body_mode to BUFFERED.
                      allow_mode_override: true
                      # For each answer of toolgate's. Keep this above the semantic validator's
                      # timeout_ms, and above an approval's wait. The default is 200 ms.
                      message_timeout: 30s
                      # While toolgate is down nothing passes, and clients get a
                      # status that they retry.
                      failure_mode_allow: false
                      status_on_error: {code: ServiceUnavailable}
                      # Lets toolgate turn Envoy's retries off for a call that must run once.
                      mutation_rules: {allow_envoy: true}
                      # Who calls: a token that jwt_authn has verified, or a client's certificate.
                      metadata_options:
                        forwarding_namespaces:
                          untyped: [envoy.filters.http.jwt_authn]
                      request_attributes:
                        - connection.uri_san_peer_certificate
                        - connection.dns_san_peer_certificate
                        - connection.subject_peer_certificate
                      # Tell a call that never reached its handler from one that may have run,
                      # and a stream that only listens, which need not delay a shutdown.
                      response_attributes: [response.code_details, upstream.request_attempt_count, request.method]
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router

  clusters:
    # Each request holds one stream here until its response ends.
    - name: toolgate
      type: STATIC
      connect_timeout: 1s
      per_connection_buffer_limit_bytes: 33554432
      typed_extension_protocol_options:
        envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
          "@type": type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions
          explicit_http_config:
            http2_protocol_options: {}
      # Past the defaults of 1,024, Envoy would refuse ordinary requests.
      circuit_breakers: &limits
        thresholds:
          - {max_connections: 65536, max_pending_requests: 65536, max_requests: 65536}
      load_assignment:
        cluster_name: toolgate
        endpoints:
          - lb_endpoints:
              - endpoint:
                  # CHANGE: toolgate's --grpc address. A host name needs type: STRICT_DNS.
                  address:
                    socket_address: {address: 127.0.0.1, port_value: 9001}

    - name: upstream
      type: STATIC
      connect_timeout: 5s
      # Each open stream holds one connection.
      circuit_breakers: *limits
      load_assignment:
        cluster_name: upstream
        endpoints:
          - lb_endpoints:
              - endpoint:
                  # CHANGE: the server behind the gate. For a vendor's API, see vendor.yaml.
                  address:
                    socket_address: {address: 127.0.0.1, port_value: 8080}
