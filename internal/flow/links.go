package flow

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var linkPrefixes = []string{"https://", "http://", "www."}

// linkStart is the length of the prefix with which a link starts text, or 0.
func linkStart(text string) int {
	for _, prefix := range linkPrefixes {
		if len(text) > len(prefix) && strings.EqualFold(text[:len(prefix)], prefix) {
			return len(prefix)
		}
	}
	return 0
}

// nextLink finds the first link at or after an offset. Both results are 0 if there is none.
func nextLink(text string, from int) (start, end int) {
	for at := from; at < len(text); at++ {
		letter := text[at] | ('a' - 'A')
		isMidWord := letter == 'w' && at > 0 && isAlphanumeric(rune(text[at-1]))
		isRelative := text[at] == '/' && startsRelativeLink(text[:at], text[at:])
		mayStart := letter == 'h' || letter == 'w' || isRelative
		if !mayStart || isMidWord {
			continue
		}
		prefix := linkStart(text[at:])
		if prefix == 0 && !isRelative {
			continue
		}
		length := linkLength(text[:at], text[at:])
		length = max(length, quotedLength(text[:at], text[at:]))
		if length > prefix {
			return at, at + length
		}
	}
	return 0, 0
}

// Links lists what starts with http://, https:// or www. in a text. One inside another is part of it.
func Links(text string) []string {
	var links []string
	for start, end := nextLink(text, 0); end > 0; start, end = nextLink(text, end) {
		links = append(links, text[start:end])
	}
	return links
}

// innerLinks returns the links inside a link, as in a redirect's query, plain or escaped.
func innerLinks(link string) []string {
	host := len(scheme.FindString(strings.ToLower(link)))
	path := strings.IndexAny(link[host:], "/?#")
	if path < 0 {
		return nil
	}
	tail := link[host+path:]
	links := Links(tail)
	for escaped := range strings.SplitSeq(tail, "&") {
		plain := escaped
		for range maxEmbedding {
			plain = unescape(plain)
		}
		if plain != escaped {
			// White space that was escaped does not end a link.
			links = append(links, Links(strings.Join(strings.Fields(plain), "%20"))...)
		}
	}
	return links
}

var (
	// The label in Slack's <link|label>. After an @, other readers would see a host.
	slackLabel = regexp.MustCompile(`^\|[^<>@|]*>`)
	// A dash and a plain word, which is the sentence going on.
	dashAndWord = regexp.MustCompile(`^[—–…]\pL[\pL'’]*[.,;:!?)]*(?:\s|$)`)
)

// linkLength measures the link that text starts with. Where readers differ on its end, it takes the longer.
func linkLength(before, text string) int {
	opener := lastRune(before)
	inMarkdown := strings.HasSuffix(before, "](")
	open := 0 // brackets that the link itself has opened
	for i, r := range text {
		rest := text[i:]
		var ends bool
		switch {
		case unicode.IsSpace(r) || r == '<' || strings.HasPrefix(rest, "]("):
			ends = true
		case r == '|':
			ends = opener == '<' && slackLabel.MatchString(rest)
		case r == '(' || r == '[':
			open++
		case (r == ')' || r == ']') && open > 0:
			open--
		case r == ',' || r == ';':
			ends = linkStart(rest[1:]) > 0
		case (r == ')' && inMarkdown) || (r == '>' && opener == '<'):
			ends = true
		case strings.ContainsRune("\"'`", r):
			ends = r == opener && !goesOn(rest[1:])
		case r >= utf8.RuneSelf && unicode.IsPunct(r):
			ends = !goesOn(rest[utf8.RuneLen(r):]) && !strings.Contains(rest[:min(len(rest), reach)], "@")
			ends = ends || dashAndWord.MatchString(rest)
		}
		if ends {
			return len(trimLink(text[:i]))
		}
	}
	return len(trimLink(text))
}

// goesOn reports whether what follows a quote or a mark could be more of the link.
func goesOn(rest string) bool {
	rest = strings.TrimLeft(rest[:min(len(rest), reach)], `.-_/\:?#"'`)
	return strings.HasPrefix(rest, "@") || strings.HasPrefix(rest, "$") || continues('a', firstRune(rest))
}

// trimLink takes off the punctuation of the sentence, and brackets that the link did not open.
func trimLink(link string) string {
	unopened := map[rune]int{
		')': strings.Count(link, ")") - strings.Count(link, "("),
		']': strings.Count(link, "]") - strings.Count(link, "["),
	}
	return strings.TrimRightFunc(link, func(r rune) bool {
		if r == ')' || r == ']' {
			unopened[r]--
			return unopened[r] >= 0
		}
		return strings.ContainsRune(".,;:!?*_~\"'`>}|\\", r) || (r >= utf8.RuneSelf && unicode.IsPunct(r))
	})
}
