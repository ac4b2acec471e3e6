package mcp

import (
	"net/url"
	"path"
	"strings"
)

// The bounds on the part of a URL that names a session. A shorter segment of a
// path is a word, which other clients use too.
const (
	minSessionSegment = 16
	maxSessionKey     = 4096
)

// SessionKey returns what tells one HTTP+SSE session from another in the URL to
// which its client posts, or "" if nothing does. The URL may be relative.
func SessionKey(endpoint string) string {
	if len(endpoint) > maxSessionKey {
		return ""
	}
	before, query, _ := strings.Cut(endpoint, "?")
	if query != "" {
		pairs, _ := url.ParseQuery(query) // keeps the pairs that it can read
		return "?" + pairs.Encode()
	}
	if segment := path.Base(before); len(segment) >= minSessionSegment {
		return strings.Clone(segment)
	}
	return ""
}

// sessionInQuery returns the session that an HTTP+SSE client names, and reports whether it names one.
func sessionInQuery(query string) (string, bool) {
	for pair := range strings.SplitSeq(query, "&") {
		key, value, hasValue := strings.Cut(pair, "=")
		if hasValue && strings.HasSuffix(strings.ReplaceAll(strings.ToLower(key), "_", ""), "sessionid") {
			return value, true
		}
	}
	return "", false
}
