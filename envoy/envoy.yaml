# Envoy in front of an LLM API or a tool server, asking toolgate about every request
# and its response.
#
#   client --> Envoy --> upstream
#                '--> toolgate (ext_authz, ext_proc)
#
# Copy this file and change the three addresses marked CHANGE. The demo, the
# tests and docker-compose.yaml all run it. Each address is written once, so
# text replacement can move it. There is no admin listener.

static_resources:
  listeners:
    - name: agents
      # CHANGE: where clients connect. This is every interface, as a container needs.
      address:
        socket_address: {address: 0.0.0.0, port_value: 10000}
      # As large as max_request_bytes, below. The default is 1 MiB, less than
      # one turn of a coding agent. It also bounds a buffered response.
      per_connection_buffer_limit_bytes: 33554432
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: agents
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
                            # The default of 15 s would cut streamed answers.
                            timeout: 0s
                            # Add no retry_policy: a retry is not checked again,
                            # so one allowed call could run twice.

                # A route that turns one of toolgate's two filters off must turn off both.
                http_filters:
                  # Responses cross the filters from last to first. Here, ext_proc's
                  # verdict is written over ext_authz's. A compressor goes above it.
                  - name: envoy.filters.http.ext_proc
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_proc.v3.ExternalProcessor
                      grpc_service:
                        envoy_grpc: {cluster_name: toolgate_responses}
                      processing_mode:
                        request_header_mode: SKIP
                        response_header_mode: SEND
                        # Lets toolgate send at any time: a keep-alive while it holds
                        # a call, or an error when the upstream stalls.
                        response_body_mode: FULL_DUPLEX_STREAMED
                        response_trailer_mode: SEND
                      # Needed only if you change the body mode to BUFFERED.
                      allow_mode_override: true
                      # For each answer of toolgate's. The default is 200 ms.
                      message_timeout: 30s
                      # The filter fails closed by default. Envoy's own 503 for a failed
                      # check comes through here too, and would turn into a 500.
                      status_on_error: {code: ServiceUnavailable}
                      # Carries the ticket, which says how to judge the response.
                      metadata_options:
                        forwarding_namespaces:
                          untyped: [envoy.filters.http.ext_authz]
                      # Tell a call that never reached its handler from one that may have run,
                      # and a stream that only listens, which need not delay a shutdown.
                      response_attributes: [response.code_details, upstream.request_attempt_count, request.method]
                  - name: envoy.filters.http.ext_authz
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthz
                      transport_api_version: V3
                      grpc_service:
                        envoy_grpc: {cluster_name: toolgate}
                        # Keep this above the semantic validator's timeout_ms (3 s by default),
                        # and above an approval's wait.
                        timeout: 10s
                      # While toolgate is down nothing passes, and clients get a
                      # status that they retry.
                      failure_mode_allow: false
                      status_on_error: {code: ServiceUnavailable}
                      with_request_body:
                        # 32 MiB, as toolgate's --max-body. Envoy answers 413 past it.
                        max_request_bytes: 33554432
                        # A tool could hide in the part that was cut off.
                        allow_partial_message: false
                        # The exact bytes, which a compressed body needs.
                        pack_as_bytes: true
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router

  clusters:
    # Checks have their own cluster, so that nothing else uses up its limits.
    - name: toolgate
      type: STATIC
      connect_timeout: 1s
      per_connection_buffer_limit_bytes: 33554432
      typed_extension_protocol_options: &grpc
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
        endpoints: &toolgate
          - lb_endpoints:
              - endpoint:
                  # CHANGE: toolgate's --grpc address. A host name needs
                  # type: STRICT_DNS, in this cluster and the next.
                  address:
                    socket_address: {address: 127.0.0.1, port_value: 9001}

    # Each response that toolgate reads holds one stream here while it lasts.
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
      type: STATIC
      connect_timeout: 5s
      # Each open stream holds one connection.
      circuit_breakers: *limits
      load_assignment:
        cluster_name: upstream
        endpoints:
          - lb_endpoints:
              - endpoint:
                  # CHANGE: the server behind the gate. For a vendor's API, use vendor.yaml.
                  address:
                    socket_address: {address: 127.0.0.1, port_value: 8080}
