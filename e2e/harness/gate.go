package harness

import (
	"net/http"
	"strings"
	"testing"
)

// Proxy is a running Envoy or Traefik, or toolgate's own proxy.
type Proxy struct {
	*Process
	Client
	Admin Client // Envoy only
}

// Gate is a proxy in front of an upstream, asking toolgate. Its checks count what
// the upstream received, so send it one request at a time.
type Gate struct {
	Toolgate *Toolgate
	Proxy    *Proxy
	Upstream *Upstream
}

// StartGate starts all three, with Envoy as the proxy. The handler, which may be nil, is the upstream's.
func StartGate(t testing.TB, serve Serve, handler http.Handler, edits ...Edit) *Gate {
	t.Helper()
	return TwoFilters.Start(t, serve, handler, edits...)
}

// Allows sends the request and checks that it reached the upstream once and
// byte for byte. It returns the response and what the upstream received.
func (g *Gate) Allows(t testing.TB, request Request) (Response, Request) {
	t.Helper()
	response := g.Proxy.Send(t, request)
	received := g.WantAllowed(t, response)
	if received.Body != request.Body {
		t.Errorf("the upstream got another body: %d bytes, of %d sent", len(received.Body), len(request.Body))
	}
	return response, received
}

// Denies sends the request and checks the answer as WantDenied does.
func (g *Gate) Denies(t testing.TB, request Request, status int, code string, mentions ...string) Response {
	t.Helper()
	response := g.Proxy.Send(t, request)
	g.WantDenied(t, response, status, code, mentions...)
	return response
}

// WantAllowed checks the verdict, and returns the one request that the upstream received.
func (g *Gate) WantAllowed(t testing.TB, response Response) Request {
	t.Helper()
	received := g.Upstream.Take()
	if response.Header.Get("X-Toolgate-Verdict") != "allow" || len(received) != 1 {
		t.Fatalf("want an allow; the upstream got %d requests, and the client %+v", len(received), response)
	}
	return received[0]
}

// WantDenied checks that toolgate blocked with this status and code, that the
// text has the decision id and each mention, and that the upstream saw nothing.
func (g *Gate) WantDenied(t testing.TB, response Response, status int, code string, mentions ...string) {
	t.Helper()
	g.WantNothingUpstream(t)
	id := response.Header.Get("X-Toolgate-Decision-Id")
	if response.Status != status || response.Header.Get("X-Toolgate-Code") != code ||
		response.Header.Get("X-Toolgate-Verdict") != "block" || id == "" {
		t.Fatalf("want a block with %d %s, got %+v", status, code, response)
	}
	WantMentions(t, response.Body, id)
	WantMentions(t, response.Body, mentions...)
}

// WantNothingUpstream checks that no request has arrived since the last check.
func (g *Gate) WantNothingUpstream(t testing.TB) {
	t.Helper()
	for _, request := range g.Upstream.Take() {
		t.Errorf("the upstream got %s %s, with %d bytes", request.Method, request.Path, len(request.Body))
	}
}

// WantMentions checks that the text contains each of the mentions.
func WantMentions(t testing.TB, text string, mentions ...string) {
	t.Helper()
	for _, mention := range mentions {
		if !strings.Contains(text, mention) {
			t.Errorf("%q is missing from: %s", mention, text)
		}
	}
}
