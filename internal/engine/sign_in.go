package engine

import (
	"net/http"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// challenge tells a tool server's client where to sign in, and for which
// scopes. It reports false if no sign-in would help, or the pack names no issuer.
func (c *check) challenge(denial *protocol.Denial) (protocol.Challenge, bool) {
	isToolClient := c.read.IsRPC || c.opensHTTPSSE()
	if !isToolClient || c.pack == nil || c.pack.SignInIssuer() == "" {
		return protocol.Challenge{}, false
	}
	challenge := protocol.Challenge{Resource: c.resource(c.target.Sent)}
	if c.read.Client.StatusOnly { // on HTTP+SSE, the client knows the server by another path than it posts to
		challenge.Resource.Path = ""
	}
	switch denial.Code {
	case decision.MissingScope:
		challenge.Error = "insufficient_scope"
		challenge.Scopes = denial.Details.RequiredScopes
	case decision.Unauthenticated:
		challenge.Scopes = c.signInScopes()
		if denial.BadToken {
			challenge.Error = "invalid_token"
		}
	default:
		return protocol.Challenge{}, false
	}
	return challenge, true
}

// signInScopes come from the pack, since the rules do not run on a caller who is refused.
func (c *check) signInScopes() []string {
	scopes := slices.Clone(listingScopes(c.pack))
	for _, call := range c.input.Calls {
		scopes = append(scopes, c.pack.Chain().Scopes(call.Name)...)
	}
	slices.Sort(scopes)
	return slices.Compact(scopes)
}

// listingScopes are those that a client must ask for when it signs in. It
// cannot step up to a tool that its listing leaves out.
func listingScopes(p *pack.Pack) []string {
	if p.Chain().ListingMode(tool.KindTool) != rules.Enforces {
		return nil
	}
	return p.Chain().AllScopes()
}

// resource is the server at a path of the request's host.
func (c *check) resource(path string) protocol.Resource {
	resource := protocol.Resource{Scheme: "https", Host: c.request.Host, Path: path}
	forwarded, _, _ := strings.Cut(c.request.Header.Get("X-Forwarded-Proto"), ",")
	if forwarded == "http" || (forwarded == "" && pack.IsLoopback(c.target.Hostname)) {
		resource.Scheme = "http"
	}
	return resource
}

// metadataOf returns the path of the resource whose OAuth metadata a request
// asks for, and reports whether it asks for any.
func metadataOf(request *Request, target *pack.Target) (string, bool) {
	if request.Method != http.MethodGet || len(request.Body) > 0 || target.Respelled {
		return "", false
	}
	return protocol.ResourcePath(target.Sent)
}

// choosePack gives a request for OAuth metadata to the pack of the resource that
// it is about, since that pack's challenge led the client there.
func choosePack(packs *pack.Set, request *Request, target *pack.Target) (*pack.Pack, error) {
	anyHost := request.Transport.AnyHost
	if path, isMetadata := metadataOf(request, target); isMetadata {
		resource := pack.NewTarget(request.Host, path)
		if chosen, err := packs.Choose(request.Pack, &resource, anyHost); err == nil && chosen.SignInIssuer() != "" {
			return chosen, nil
		}
	}
	return packs.Choose(request.Pack, target, anyHost)
}

// resourceMetadata is the pack's own answer to a request for OAuth metadata, or "".
func (c *check) resourceMetadata() string {
	path, isMetadata := metadataOf(c.request, &c.target)
	if !isMetadata || c.pack.SignInIssuer() == "" || c.pack.Shadow() {
		return ""
	}
	return c.resource(path).Metadata(c.pack.SignInIssuer(), listingScopes(c.pack))
}

// ownMetadata replaces the answer of an upstream that has no OAuth metadata.
// It reports false if the upstream's answer stands.
func (r *Response) ownMetadata() (Release, bool) {
	document := r.exchange.Metadata
	r.exchange.Metadata = ""
	head := &r.head
	isRefusal := head.Status/100 == 4 && head.Status != http.StatusTooManyRequests
	// A server that takes every path for its own answers with a page or a stream.
	label := head.Header.Get("Content-Type")
	isOtherContent := head.succeeded() && (strings.Contains(label, "html") || strings.Contains(label, "event-stream"))
	hasNone := isRefusal || isOtherContent
	if document == "" || !hasNone {
		return Release{}, false
	}
	r.over = true
	header := withoutBodyHeaders()
	header.Set("Content-Type", "application/json")
	header.Set("Access-Control-Allow-Origin", "*") // it is public, and clients run in browsers too
	return Release{Status: http.StatusOK, Header: header, Body: []byte(document)}, true
}
