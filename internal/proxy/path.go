package proxy

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// climbs reports whether any server could find a ".." segment in a path. Some
// decode twice, take a backslash for a slash, or end a segment at ";", "?" or "#".
func climbs(sent string) bool {
	decoded := unescapeLoosely(unescapeLoosely(sent))
	if !strings.Contains(decoded, "..") {
		return false
	}
	for segment := range strings.FieldsFuncSeq(decoded, func(c rune) bool { return c == '/' || c == '\\' }) {
		rest, hasDots := strings.CutPrefix(segment, "..")
		if hasDots && (rest == "" || rest[0] <= ' ' || strings.ContainsAny(rest[:1], ";?#")) {
			return true
		}
	}
	return false
}

// unescapeLoosely keeps a broken escape as it is, where net/url would decode nothing.
func unescapeLoosely(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	decoded := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+2 < len(text) {
			if value, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c = byte(value)
				i += 2
			}
		}
		decoded = append(decoded, c)
	}
	return string(decoded)
}

// targetOf is the path and the query as they were sent, without any scheme and host before them.
func targetOf(r *http.Request) string {
	target := r.RequestURI
	if r.URL.IsAbs() {
		_, target, _ = strings.Cut(target, "://")
		start := strings.IndexAny(target, "/?")
		if start < 0 {
			return "/"
		}
		target = "/" + strings.TrimPrefix(target[start:], "/")
	}
	sent, _, _ := strings.Cut(target, "?")
	if escaped := escapeStrays(sent); escaped != sent {
		return escaped + target[len(sent):]
	}
	return target
}

// escapeStrays encodes the bytes that a path may not hold. Given any, net/url
// would encode the whole path anew, and turn each %2F into a slash.
func escapeStrays(sent string) string {
	isStray := func(c rune) bool { return c <= ' ' || c > '~' || strings.ContainsRune("\"#<>\\^`{|}", c) }
	if !strings.ContainsFunc(sent, isStray) {
		return sent
	}
	var escaped []byte
	for _, c := range []byte(sent) {
		if isStray(rune(c)) {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}
