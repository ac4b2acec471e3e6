package flow

import (
	"regexp"
	"strings"
)

// startsRelativeLink reports whether text starts with //host, where a page or a query takes that for a link.
func startsRelativeLink(before, text string) bool {
	host, hasSlashes := strings.CutPrefix(text, "//")
	if !hasSlashes {
		return false
	}
	lead := strings.TrimRight(before, "\"' \t\r\n")
	if !strings.HasSuffix(lead, "=") && !strings.HasSuffix(lead, "](") {
		return false
	}
	end := strings.IndexAny(host, "/\"'<>) \n")
	if end >= 0 {
		host = host[:end]
	}
	return strings.Contains(host, ".")
}

var linkAttribute = regexp.MustCompile(`(?i)(?:href|src|action|background|poster)$`)

// quotedLength measures a link in an HTML attribute or in Markdown's angle
// brackets, where white space does not end it. For any other it is 0.
func quotedLength(before, text string) int {
	before = strings.TrimSpace(before)
	closer := lastRune(before)
	switch {
	case strings.HasSuffix(before, "](<"):
		closer = '>'
	case closer == '"' || closer == '\'':
		name, isValue := strings.CutSuffix(strings.TrimSpace(before[:len(before)-1]), "=")
		name = strings.TrimSpace(name)
		if !isValue || !linkAttribute.MatchString(name[max(0, len(name)-len("background")):]) {
			return 0
		}
	default:
		return 0
	}
	link, _, _ := strings.Cut(text, string(closer))
	return len(trimLink(strings.TrimSpace(link)))
}
