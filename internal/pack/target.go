package pack

import (
	"net/url"
	"path"
	"strings"
)

// A Target is where a request goes, in the two ways that a server may read it.
type Target struct {
	host     string // in lower case, with its port if it has one
	Hostname string
	Query    string
	Sent     string // the path as it was sent
	Literal  string // percent-decoded
	Normal   string // as the most lenient server reads it, letter case aside
	// Respelled marks a path whose meaning depends on who resolves it.
	Respelled bool
}

// NewTarget reads a Host header, and a path with its query.
func NewTarget(host, uri string) Target {
	t := Target{host: strings.ToLower(host)}
	t.host = strings.Replace(t.host, ".:", ":", 1)
	t.Hostname = strings.TrimSuffix((&url.URL{Host: t.host}).Hostname(), ".")
	t.Sent, t.Query, _ = strings.Cut(uri, "?")
	t.Literal = t.Sent
	if t.Literal == "" {
		t.Literal = "/"
	}
	if strings.ContainsAny(t.Literal, `%\;#`) {
		t.decode()
	} else {
		t.Normal = t.Literal
	}
	resolved := t.Normal
	t.Normal = path.Clean(t.Normal)
	if t.Normal != resolved && (t.Normal+"/" != resolved || t.Normal == "/") {
		t.Respelled = true
	}
	return t
}

func (t *Target) decode() {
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
	t.Respelled = err != nil || t.Normal != t.Literal || strings.Count(t.Literal, "/") != strings.Count(t.Sent, "/")
}
