package pack

import (
	"cmp"
	"net/netip"
	"net/url"
	"path"
	"strings"
)

// A Target is where a request goes, in each way that a server may read it.
type Target struct {
	Hostname string // in lower case, without brackets, port or final dot
	Query    string
	Sent     string // the path as it was sent
	Literal  string // percent-decoded
	Normal   string // as the most lenient server reads it, letter case aside
	// Respelled marks a path whose meaning depends on who resolves it.
	Respelled bool

	host, port    string // the host keeps the brackets of an IPv6 address
	malformedHost bool
	unresolved    string // Normal, with its dot segments still in place
}

// NewTarget reads a Host header, and a path with its query.
func NewTarget(host, uri string) Target {
	var t Target
	t.readHost(host)
	t.Sent, t.Query, _ = strings.Cut(uri, "?")
	t.Literal = cmp.Or(t.Sent, "/")
	t.Normal = t.Literal
	if strings.ContainsAny(t.Literal, `%\;#`) {
		t.decodePath()
	}
	t.unresolved = t.Normal
	t.Normal = path.Clean(t.unresolved)
	onlyLostSlash := t.Normal != "/" && t.Normal+"/" == t.unresolved
	if t.Normal != t.unresolved && !onlyLostSlash {
		t.Respelled = true
	}
	return t
}

// IsWellKnown reports whether the path is one where clients discover how to sign in.
func (t *Target) IsWellKnown() bool {
	return !t.Respelled && strings.HasPrefix(t.Literal, "/.well-known/")
}

// beforeClimb returns the path up to its first "..", and reports whether it has one.
func (t *Target) beforeClimb() (Target, bool) {
	before, _, climbs := strings.Cut(t.unresolved+"/", "/../")
	before = path.Clean("/" + before)
	return Target{Sent: before, Literal: before, Normal: before}, climbs
}

func (t *Target) readHost(header string) {
	address := url.URL{Host: strings.ToLower(header)}
	t.Hostname = strings.TrimSuffix(address.Hostname(), ".")
	t.port = address.Port()
	t.host = t.Hostname
	isPlain := isPlainName(t.Hostname)
	if strings.HasPrefix(header, "[") {
		ip, err := netip.ParseAddr(t.Hostname)
		isPlain = err == nil && ip.String() == t.Hostname
		t.host = "[" + t.Hostname + "]"
	}
	t.malformedHost = !isPlain || strings.HasPrefix(t.port, "0")
}

// isPlainName reports whether a name in lower case has only the characters of DNS, and no empty label.
func isPlainName(name string) bool {
	isOther := func(c rune) bool {
		isAlphanumeric := (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')
		return !isAlphanumeric && c != '.' && c != '-' && c != '_'
	}
	hasEmptyLabel := strings.HasPrefix(name, ".") || strings.HasSuffix(name, ".") || strings.Contains(name, "..")
	return !hasEmptyLabel && !strings.ContainsFunc(name, isOther)
}

func (t *Target) decodePath() {
	decoded, err := url.PathUnescape(t.Sent)
	if err == nil {
		t.Literal = decoded
	}
	t.Normal = t.Literal
	if twice, err := url.PathUnescape(t.Normal); err == nil {
		t.Normal = twice
	}
	// Windows servers take a backslash for a slash; Java's drop ";..." from a segment.
	t.Normal, _, _ = strings.Cut(t.Normal, "#")
	segments := strings.Split(strings.ReplaceAll(t.Normal, `\`, "/"), "/")
	for i := range segments {
		segments[i], _, _ = strings.Cut(segments[i], ";")
	}
	t.Normal = strings.Join(segments, "/")
	hasEncodedSlash := strings.Count(t.Literal, "/") != strings.Count(t.Sent, "/")
	t.Respelled = err != nil || t.Normal != t.Literal || hasEncodedSlash
}
