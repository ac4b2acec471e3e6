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

// The cures, by the fault that they are for.
var (
	noCheck = []cure{
		{envoy, "add the envoy.filters.http.ext_authz filter, with failure_mode_allow: false, and leave it on for this route"},
		{istio, "add an AuthorizationPolicy with action: CUSTOM, whose rules cover this host and path for every method"},
		{gateway, "attach a SecurityPolicy with extAuth.grpc to this route"},
		{traefik, "add the forwardAuth middleware to this router, with forwardBody: true and addAuthCookiesToResponse: [toolgate-doctor]"},
	}
	unreachable     = []cure{{orElse, "the proxy cannot reach toolgate; check that it is up, and the address, TLS and timeout of ext_authz and ext_proc"}}
	swallowedReport = []cure{{nginx, "auth_request sends toolgate no body, and turns its refusal into HTTP 500; put Envoy or Traefik in front"}}
	turnedAway      = []cure{{orElse, "the proxy answered before it asked; pass credentials or a Host with --header, and let the route match OPTIONS"}}

	noPack = []cure{
		{toolgate, "make one pack's match cover it, or pass the agents' own Host with --header"},
		{orElse, "the packs differ by host, and the route says hosts: any; give each host a route of its own"},
	}
	unread = []cure{{toolgate, "enable the pack, and take the path off its api: none routes; or try a path that it guards"}}

	noBody = []cure{
		{envoy, "set with_request_body on ext_authz, with max_request_bytes: 33554432 and pack_as_bytes: true"},
		{istio, "set includeRequestBodyInCheck on the extension provider, with maxRequestBytes: 33554432 and packAsBytes: true"},
		{gateway, "set extAuth.bodyToExtAuth.maxRequestBytes: 33554432 in the SecurityPolicy"},
		{traefik, "set forwardBody: true on the middleware"},
		{caddy, "forward_auth sends no body; put Envoy or Traefik in front"},
	}
	partialBody = []cure{
		{envoy, "set allow_partial_message: false and max_request_bytes: 33554432 under with_request_body"},
		{istio, "set allowPartialMessage: false and maxRequestBytes: 33554432 under includeRequestBodyInCheck"},
	}
	smallBuffer = []cure{
		{envoy, "raise with_request_body.max_request_bytes and per_connection_buffer_limit_bytes to 33554432"},
		{istio, "raise includeRequestBodyInCheck.maxRequestBytes to 33554432"},
		{gateway, "raise bodyToExtAuth.maxRequestBytes to 33554432, and connection.bufferLimit in a ClientTrafficPolicy to 32Mi"},
		{traefik, "raise maxBodySize on the middleware to 4194304 or more"},
	}
	lowMaxBody = []cure{{toolgate, "raise --max-body"}}

	noProcessor = []cure{
		{envoy, "add the envoy.filters.http.ext_proc filter, with response_header_mode: SEND"},
		{istio, "add that filter with an EnvoyFilter"},
		{gateway, "attach an EnvoyExtensionPolicy with extProc and processingMode.response to this route"},
	}
	localReply  = []cure{{orElse, "the proxy made this answer itself, and an older Envoy keeps those from ext_proc; try with credentials, and the upstream up"}}
	forwardAuth = []cure{
		{traefik, "no setting helps; put Envoy in front, or use a pack whose only stages are offer and call"},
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
