package proxy

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
)

// schemeH2C is HTTP/2 without TLS, which a server must be known to speak.
const schemeH2C = "h2c"

// An Upstream takes the requests whose path starts with its prefix, in whole segments.
type Upstream struct {
	prefix string // with no final slash, so the root is empty
	url    *url.URL
	base   string // the URL's path, encoded, with no final slash
}

// ParseUpstreams reads values of the form [PREFIX=]URL. Its errors never quote
// a URL, which may hold a secret.
func ParseUpstreams(values []string) ([]Upstream, error) {
	var upstreams []Upstream
	for _, value := range values {
		upstream, err := parseUpstream(value)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(upstreams, func(other Upstream) bool { return strings.EqualFold(other.prefix, upstream.prefix) }) {
			return nil, fmt.Errorf("two upstreams have the prefix %s/; give each its own, as in /openai=https://api.openai.com", upstream.prefix)
		}
		upstreams = append(upstreams, upstream)
	}
	return upstreams, nil
}

func parseUpstream(value string) (Upstream, error) {
	prefix, address, hasPrefix := strings.Cut(value, "=")
	if !hasPrefix || strings.Contains(prefix, "://") {
		prefix = ""
		address = value
	}
	prefix = strings.TrimSuffix(prefix, "/")
	if prefix != "" && !isPlainPath(prefix) {
		return Upstream{}, fmt.Errorf("the prefix %q is not a plain path; write one such as /openai, with no wildcard, escape or dot segment", prefix)
	}
	u, err := url.Parse(address)
	switch {
	case err != nil || !isServerURL(u):
		return Upstream{}, errors.New("it is not an http, https or h2c URL; write one such as https://api.openai.com or /mcp=http://127.0.0.1:8080/mcp")
	case u.User != nil || strings.ContainsAny(address, "?#"):
		return Upstream{}, errors.New("its URL cannot have a user, a query or a fragment; have the client send its credentials and its query")
	}
	return Upstream{prefix: prefix, url: u, base: strings.TrimSuffix(u.EscapedPath(), "/")}, nil
}

func isPlainPath(text string) bool {
	isClean := text != "/" && strings.HasPrefix(text, "/") && path.Clean(text) == text
	return isClean && !strings.ContainsAny(text, "%?;*") && escapeStrays(text) == text
}

func isServerURL(u *url.URL) bool {
	if port := u.Port(); port != "" {
		if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
			return false
		}
	}
	return slices.Contains([]string{"http", "https", schemeH2C}, u.Scheme) && u.Hostname() != ""
}

// IsAt reports whether the upstream plainly names a listener's own address, so that each request would go round for ever.
func (u *Upstream) IsAt(listener *net.TCPAddr) bool {
	ip := net.ParseIP(u.url.Hostname())
	if strings.EqualFold(u.url.Hostname(), "localhost") {
		ip = net.IPv4(127, 0, 0, 1)
	}
	isSameHost := listener.IP.Equal(ip) || (listener.IP.IsUnspecified() && (ip.IsLoopback() || ip.IsUnspecified()))
	return isSameHost && portOf(u.url) == strconv.Itoa(listener.Port)
}
