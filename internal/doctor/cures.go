package doctor

// Where a cure applies.
const (
	envoy    = "Envoy"
	istio    = "Istio"
	gateway  = "Envoy Gateway"
	traefik  = "Traefik"
	nginx    = "nginx"
	caddy    = "Caddy"
	toolgate = "toolgate"
	orElse   = "Or"
)

// conflicted is for a policy that was applied, and is not attached.
var conflicted = cure{gateway, "if that policy's status says Conflicted or Overridden, add its settings to the one that won"}

// The cures, by the fault that they are for.
var (
	noCheck = []cure{
		{envoy, "add the envoy.filters.http.ext_authz filter, with failure_mode_allow: false, and leave it on for this route"},
		{istio, "apply a file of deploy/istio with this workload's label and port, or let your CUSTOM policy cover this host and path for every method"},
		{gateway, "attach a SecurityPolicy with extAuth.grpc to this route, or an EnvoyExtensionPolicy for ext_proc alone"},
		conflicted,
		{traefik, "add the forwardAuth middleware to this router, with forwardBody: true and addAuthCookiesToResponse: [toolgate-doctor]"},
		{orElse, "for ext_proc alone, set request_header_mode: SEND and request_body_mode: BUFFERED; for the built-in proxy, give the address of serve --listen"},
	}
	unreachable     = []cure{{orElse, "the proxy cannot reach toolgate; check that it is up, and the address, TLS and timeout of ext_authz and ext_proc"}}
	swallowedReport = []cure{{nginx, "auth_request sends toolgate no body, and turns its refusal into HTTP 500; put Envoy or Traefik in front"}}
	turnedAway      = []cure{{orElse, "the proxy answered before it asked; pass credentials or a Host with --header, and let the route match OPTIONS"}}

	noPack  = []cure{{toolgate, "make one pack's match cover it, or pass the agents' own Host with --header"}}
	anyHost = map[way][]cure{
		viaExtAuthz:    {{orElse, "the packs differ by host, and the route says hosts: any; give each host a route of its own"}},
		viaExtProc:     {{orElse, "the packs differ by host, and the filter says toolgate-hosts: any; give each host a route of its own"}},
		viaForwardAuth: {{orElse, "the packs differ by host, and the route says hosts=any; give each host a route of its own"}},
		viaProxy:       {{orElse, "the packs differ by host, which the built-in proxy does not route by; tell them apart with match.paths"}},
	}
	unread = []cure{{toolgate, "enable the pack, and take the path off its api: none routes; or try a path that it guards"}}

	noBody = map[way][]cure{
		viaExtAuthz: {
			{envoy, "set with_request_body on ext_authz, with max_request_bytes: 33554432 and pack_as_bytes: true"},
			{istio, "set the same in the EnvoyFilter, or includeRequestBodyInCheck on a CUSTOM provider"},
			{gateway, "set extAuth.bodyToExtAuth.maxRequestBytes: 33554432 in the SecurityPolicy"},
		},
		viaExtProc: {
			{envoy, "set request_body_mode: BUFFERED and request_trailer_mode: SEND or, if ext_authz comes later, request_header_mode: SKIP"},
			{istio, "set the same in the EnvoyFilter that adds ext_proc"},
			{gateway, "attach the SecurityPolicy too, with its metadata in accessibleNamespaces, or set processingMode.request.body: FullDuplexStreamed"},
			conflicted,
		},
		viaForwardAuth: {
			{traefik, "set forwardBody: true on the middleware"},
			{caddy, "forward_auth sends no body; put Envoy, Traefik or the built-in proxy in front"},
			{envoy, "set with_request_body on ext_authz, with max_request_bytes: 33554432"},
		},
		viaProxy: {{orElse, "something in front of toolgate drops the body of an OPTIONS request; give the address of serve --listen"}},
	}
	partialBody = []cure{
		{envoy, "set allow_partial_message: false and max_request_bytes: 33554432 under with_request_body"},
		{istio, "set the same in the EnvoyFilter, or allowPartialMessage: false under a CUSTOM provider's includeRequestBodyInCheck"},
	}
	smallBuffer = map[way][]cure{
		viaExtAuthz: {
			{envoy, "raise with_request_body.max_request_bytes and per_connection_buffer_limit_bytes to 33554432"},
			{istio, "raise the same in the EnvoyFilter, or a CUSTOM provider's includeRequestBodyInCheck.maxRequestBytes"},
			{gateway, "raise bodyToExtAuth.maxRequestBytes to 33554432"},
		},
		viaExtProc: {
			{envoy, "raise the listener's per_connection_buffer_limit_bytes and HTTP/2's initial_stream_window_size to 33554432"},
			{gateway, "set processingMode.request.body: FullDuplexStreamed"},
		},
		viaForwardAuth: {
			{traefik, "raise maxBodySize on the middleware to 4194304 or more"},
			{envoy, "raise with_request_body.max_request_bytes and per_connection_buffer_limit_bytes to 33554432"},
		},
		viaProxy: {{orElse, "something in front of toolgate limits the size of a body; raise that limit to 32 MiB"}},
	}
	// anySmallBuffer is for when not even a small body shows the way.
	anySmallBuffer = []cure{
		{envoy, "raise per_connection_buffer_limit_bytes and, on ext_authz, with_request_body.max_request_bytes to 33554432"},
		{istio, "raise the same in the EnvoyFilter, or a CUSTOM provider's includeRequestBodyInCheck.maxRequestBytes"},
		{gateway, "raise bodyToExtAuth.maxRequestBytes to 33554432"},
		{traefik, "raise maxBodySize on the middleware to 4194304 or more"},
	}
	lowMaxBody = []cure{{toolgate, "raise --max-body"}}

	shortCheck = map[way][]cure{
		viaExtAuthz: {
			{envoy, "raise ext_authz's grpc_service.timeout, and stream_idle_timeout, above the wait"},
			{istio, "raise the same in the EnvoyFilter, or a CUSTOM provider's timeout"},
			{gateway, "raise extAuth.timeout in the SecurityPolicy"},
		},
		viaExtProc: {
			{envoy, "raise ext_proc's message_timeout, and stream_idle_timeout, above the wait"},
			{gateway, "raise messageTimeout in the EnvoyExtensionPolicy"},
		},
		viaForwardAuth: {
			{traefik, "forwardAuth gives up after 30 s, and no setting helps"},
			{envoy, "raise ext_authz's http_service.server_uri.timeout above the wait"},
		},
	}
	shortResponse = []cure{
		{envoy, "set response_body_mode: FULL_DUPLEX_STREAMED or raise message_timeout; raise stream_idle_timeout, the route's timeouts and max_stream_duration"},
		{istio, "set the same in the EnvoyFilter that adds ext_proc"},
		{gateway, "set processingMode.response.body: FullDuplexStreamed, and raise streamIdleTimeout in the BackendTrafficPolicy"},
	}
	lowerWait = []cure{{orElse, "lower wait under the pack's approval"}}

	noProcessor = []cure{
		{envoy, "add the envoy.filters.http.ext_proc filter, with response_header_mode: SEND"},
		{istio, "add that filter with an EnvoyFilter"},
		{gateway, "attach an EnvoyExtensionPolicy with extProc and processingMode.response to this route"},
		conflicted,
	}
	noResponseHeaders = []cure{
		{envoy, "set response_header_mode: SEND"},
		{istio, "set the same in the EnvoyFilter that adds ext_proc"},
		{gateway, "set processingMode.response.body: FullDuplexStreamed"},
	}
	localReply  = []cure{{orElse, "the proxy made this answer itself, and an older Envoy keeps those from ext_proc; try with credentials, and the upstream up"}}
	forwardAuth = []cure{
		{traefik, "no setting helps; put Envoy or the built-in proxy in front, or use a pack whose only stages are offer and call"},
		{envoy, "use grpc_service in place of http_service, and add ext_proc"},
	}
	noTicket = []cure{
		{envoy, "list envoy.filters.http.ext_authz under ext_proc's metadata_options.forwarding_namespaces.untyped"},
		{istio, "set the same in the EnvoyFilter that adds ext_proc"},
		{gateway, "list envoy.filters.http.ext_authz under extProc's metadata.accessibleNamespaces"},
	}
	badTicket      = []cure{{toolgate, "give every replica the same version and the same packs"}}
	noResponseBody = []cure{
		{envoy, "set response_body_mode: FULL_DUPLEX_STREAMED and response_trailer_mode: SEND, on a version that sends protocol_config"},
		{istio, "set the same in the EnvoyFilter that adds ext_proc"},
		{gateway, "set processingMode.response.body: FullDuplexStreamed"},
	}
)
