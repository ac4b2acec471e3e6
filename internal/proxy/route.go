package proxy

import (
	"net/url"
	"strings"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A destination is the upstream of a request, and the URL to ask it for.
type destination struct {
	upstream *Upstream
	url      *url.URL
}

var (
	errNoUpstream = tool.Errorf(decision.NoUpstream, "no upstream takes this path; start it with the prefix of an --upstream")
	errRespelled  = tool.Errorf(decision.AmbiguousBody, "servers differ on where this path leads; send it without dot segments, and spell its prefix plainly")
)

// resolve maps a path, with its query, to an upstream. It refuses one that
// some server would read as being outside that upstream's part of the paths.
func resolve(upstreams []Upstream, target string) (destination, error) {
	sent, query, hasQuery := strings.Cut(target, "?")
	upstream := longestPrefix(upstreams, sent)
	if upstream == nil || !strings.HasPrefix(sent, "/") {
		return destination{}, errNoUpstream
	}
	takesAll := len(upstreams) == 1 && !upstream.movesPaths()
	if !takesAll && (climbs(sent) || longestPrefix(upstreams, pack.NewTarget("", sent).Normal) != upstream) {
		return destination{}, errRespelled
	}
	encoded := upstream.pathFor(sent)
	decoded, err := url.PathUnescape(encoded)
	if err != nil {
		return destination{}, errRespelled
	}
	to := &url.URL{Scheme: upstream.url.Scheme, Host: upstream.url.Host, Path: decoded, RawPath: encoded, RawQuery: query, ForceQuery: hasQuery}
	if to.Scheme == schemeH2C {
		to.Scheme = "http"
	}
	return destination{upstream: upstream, url: to}, nil
}

func longestPrefix(upstreams []Upstream, urlPath string) *Upstream {
	var best *Upstream
	for i := range upstreams {
		candidate := &upstreams[i]
		isLonger := best == nil || len(candidate.prefix) > len(best.prefix)
		if isLonger && isBelow(urlPath, candidate.prefix) {
			best = candidate
		}
	}
	return best
}

func isBelow(urlPath, prefix string) bool {
	rest, found := strings.CutPrefix(urlPath, prefix)
	return found && (rest == "" || rest[0] == '/')
}

func (u *Upstream) movesPaths() bool { return u.prefix != "" || u.base != "" }

// pathFor replaces the prefix. The prefix alone stands for the URL as it was written.
func (u *Upstream) pathFor(sent string) string {
	if sent == u.prefix || sent == "/" {
		return u.url.EscapedPath()
	}
	return u.base + sent[len(u.prefix):]
}

// relocate turns a redirect to the upstream itself into one to the proxy. A
// client that followed it as it is would leave the gate behind.
func (d destination) relocate(location string) string {
	written, err := url.Parse(location)
	if err != nil {
		return location
	}
	to := d.url.ResolveReference(written)
	worksAsItIs := written.Host == "" && !d.upstream.movesPaths()
	if worksAsItIs || !isSameOrigin(to, d.url) || !isBelow(to.EscapedPath(), d.upstream.base) {
		return location
	}
	local, err := url.Parse(d.upstream.prefix + strings.TrimPrefix(to.EscapedPath(), d.upstream.base))
	if err != nil || local.Host != "" {
		return location
	}
	if local.Path == "" {
		local.Path = "/"
	}
	local.RawQuery = to.RawQuery
	local.Fragment = to.Fragment
	return local.String()
}

func isSameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && portOf(a) == portOf(b)
}

func portOf(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "https":
		return "443"
	default:
		return "80"
	}
}
