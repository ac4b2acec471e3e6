package proxy

import (
	"crypto/tls"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// allowedHosts are the names that a request may have, beside loopback. They
// keep a web page from reaching a local proxy, directly or by rebinding its name.
type allowedHosts []glob.Pattern

func newAllowedHosts(patterns []string) allowedHosts {
	var hosts allowedHosts
	for _, pattern := range patterns {
		hosts = append(hosts, glob.New(strings.ToLower(pattern)))
	}
	return hosts
}

func (a allowedHosts) check(r *http.Request) error {
	if !a.has(r.Host) {
		return errHost("Host", r.Host)
	}
	for _, origin := range r.Header["Origin"] {
		var host string // none for "null", which only * allows
		if u, err := url.Parse(origin); err == nil {
			host = u.Host
		}
		if !a.has(host) {
			return errHost("Origin", origin)
		}
	}
	return nil
}

func (a allowedHosts) has(host string) bool {
	host = strings.ToLower(host)
	address := url.URL{Host: host}
	name := strings.TrimSuffix(address.Hostname(), ".")
	matches := func(pattern glob.Pattern) bool { return pattern.Match(name) || pattern.Match(host) }
	return pack.IsLoopback(name) || slices.ContainsFunc(a, matches)
}

func errHost(header, value string) error {
	return tool.Errorf(decision.HostNotAllowed, "the %s %.80q is not loopback; use localhost, or name the host with --allow-host", header, value)
}

// peerOf names a client by its verified certificate, as Envoy does: by the
// first URI in it, or else the first DNS name, or else the subject.
func peerOf(state *tls.ConnectionState) string {
	if state == nil || len(state.VerifiedChains) == 0 {
		return ""
	}
	leaf := state.VerifiedChains[0][0]
	switch {
	case len(leaf.URIs) > 0:
		return leaf.URIs[0].String()
	case len(leaf.DNSNames) > 0:
		return leaf.DNSNames[0]
	default:
		return leaf.Subject.String()
	}
}
