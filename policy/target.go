package policy

import (
	"net/url"
	"path"
	"strings"
)

// A target is where a request goes, in the two ways that a server may read it.
type target struct {
	host     string // in lower case, with its port if it has one
	hostname string
	query    string
	sent     string // the path as it was sent
	literal  string // percent-decoded
	normal   string // as the most lenient server reads it, letter case aside
	// respelled marks a path whose meaning depends on who resolves it.
	respelled bool
}

func newTarget(host, uri string) target {
	t := target{host: strings.ToLower(host)}
	t.host = strings.Replace(t.host, ".:", ":", 1)
	t.hostname = strings.TrimSuffix((&url.URL{Host: t.host}).Hostname(), ".")
	t.sent, t.query, _ = strings.Cut(uri, "?")
	t.literal = t.sent
	if t.literal == "" {
		t.literal = "/"
	}
	if strings.ContainsAny(t.literal, `%\;#`) {
		t.decode()
	} else {
		t.normal = t.literal
	}
	resolved := t.normal
	t.normal = path.Clean(t.normal)
	if t.normal != resolved && (t.normal+"/" != resolved || t.normal == "/") {
		t.respelled = true
	}
	return t
}

func (t *target) decode() {
	decoded, err := url.PathUnescape(t.sent)
	if err == nil {
		t.literal = decoded
	}
	t.normal = t.literal
	if twice, err := url.PathUnescape(t.normal); err == nil {
		t.normal = twice
	}
	// Windows servers take a backslash for a slash; Java's drop ";..." from a segment.
	t.normal, _, _ = strings.Cut(t.normal, "#")
	segments := strings.Split(strings.ReplaceAll(t.normal, `\`, "/"), "/")
	for i := range segments {
		segments[i], _, _ = strings.Cut(segments[i], ";")
	}
	t.normal = strings.Join(segments, "/")
	t.respelled = err != nil || t.normal != t.literal || strings.Count(t.literal, "/") != strings.Count(t.sent, "/")
}
