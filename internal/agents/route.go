package agents

import (
	"fmt"
	"net"
	"net/url"
	"strings"
)

// A Route is a loopback port that stands in for one upstream. Each has its own
// port, so that packs see the paths that the command would have sent anyway.
type Route struct {
	Listener net.Listener
	Upstream *url.URL
	// SignedIn, if not nil, takes the requests that have SignedInHeader.
	SignedIn *url.URL
	// Refusal, in a route with no upstream, is the answer to every request.
	Refusal string
}

// SignedInHeader marks Codex's requests after a ChatGPT sign-in.
const SignedInHeader = "Chatgpt-Account-Id"

// localURL is the base URL for the command.
func (r Route) localURL() string {
	origin := "http://" + r.Listener.Addr().String()
	if r.Upstream == nil {
		return origin
	}
	return origin + r.Upstream.EscapedPath()
}

// route returns the URL that stands in for an upstream.
func (l *Launch) route(upstream setting) (string, error) {
	target, err := url.Parse(strings.TrimRight(strings.TrimSpace(upstream.value), "/"))
	isWeb := err == nil && target.Hostname() != "" && (target.Scheme == "http" || target.Scheme == "https")
	// The value is left out of the errors, since it may hold a key.
	if !isWeb {
		return "", fmt.Errorf("%s is not an http or https URL; correct or remove it", upstream.name)
	}
	if target.User != nil || strings.ContainsAny(upstream.value, "?#") {
		return "", fmt.Errorf("%s has a user, a query or a fragment, which toolgate does not forward; give a plain URL", upstream.name)
	}
	for _, route := range l.Routes {
		if route.Upstream != nil && route.SignedIn == nil && *route.Upstream == *target {
			return route.localURL(), nil
		}
	}
	return l.open(Route{Upstream: target})
}

// open gives a route its port, and returns its URL.
func (l *Launch) open(route Route) (local string, err error) {
	route.Listener, err = net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("no loopback port could be opened: %w", err)
	}
	l.Routes = append(l.Routes, route)
	return route.localURL(), nil
}

// Close closes the routes' ports, those that a server has not closed already.
func (l *Launch) Close() {
	for _, route := range l.Routes {
		route.Listener.Close()
	}
}
