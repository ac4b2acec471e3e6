package paths

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
)

// overlaps reports whether the segments of a shell's glob could name a path that p covers.
func (p *pattern) overlaps(parts []string) bool {
	isRooted := p.segments[0] == ""
	return (isRooted || p.isAimedAt(parts)) && p.covers(parts, segmentsOverlap)
}

// isAimedAt reports whether a glob spells out the start of one of p's segments,
// and half of it unless that is hidden. Without that, "*" and "a*" would be
// refused wherever some name is denied at every depth.
func (p *pattern) isAimedAt(parts []string) bool {
	for _, part := range parts {
		if part == "" || part[0] == '*' || part[0] == '?' {
			continue
		}
		isStart := func(segment string) bool {
			mayStart := part[0] == segment[0] || part[0] == '['
			spellsEnough := segment[0] == '.' || 2*len(part) > len(segment)
			return mayStart && spellsEnough && segmentsOverlap(segment, part)
		}
		if slices.ContainsFunc(p.segments, isStart) {
			return true
		}
	}
	return false
}

// segmentsOverlap reports whether some name matches both a pattern's segment and a glob's.
func segmentsOverlap(pattern, glob string) bool {
	switch {
	case pattern == "" || !hasWildcard(glob):
		return matchSegment(pattern, glob)
	case pattern[0] == '.' && glob[0] != '.':
		return false
	case !mayStartAlike(pattern, glob) && !hasWildcard(glob[:1]):
		return false
	}
	// reached[i] says that the glob so far and the pattern's first i tokens can spell the same text.
	tokens := tokensOf(pattern)
	reached := make([]bool, len(tokens)+1)
	reached[0] = true
	for _, token := range tokensOf(glob) {
		advance(reached, tokens, token)
	}
	skipStars(reached, tokens)
	return reached[len(tokens)]
}

// advance moves reached past one token of the glob.
func advance(reached []bool, tokens []string, token string) {
	skipStars(reached, tokens)
	if token == "*" {
		for i := range tokens {
			reached[i+1] = reached[i+1] || reached[i]
		}
		return
	}
	for i := len(tokens); i >= 0; i-- {
		stays := reached[i] && i < len(tokens) && tokens[i] == "*"
		arrives := i > 0 && reached[i-1] && tokensOverlap(tokens[i-1], token)
		reached[i] = stays || arrives
	}
}

// skipStars lets each star of the pattern stand for nothing.
func skipStars(reached []bool, tokens []string) {
	for i, token := range tokens {
		if reached[i] && token == "*" {
			reached[i+1] = true
		}
	}
}

// tokensOverlap reports whether two tokens can be the same character.
func tokensOverlap(a, b string) bool {
	if isSet(b) {
		a, b = b, a
	}
	if !isSet(a) {
		return a == b
	}
	isNamedClass := strings.Contains(a, "[:")
	return isSet(b) || isNamedClass || doublestar.MatchUnvalidated(a, b)
}

func isSet(token string) bool { return token != "[" && hasWildcard(token) }

// tokensOf splits a segment into its characters, wildcards and classes.
func tokensOf(segment string) []string {
	tokens := make([]string, 0, len(segment))
	lastBracket := strings.LastIndexByte(segment, ']')
	for at := 0; at < len(segment); {
		_, size := utf8.DecodeRuneInString(segment[at:])
		if segment[at] == '[' && at+1 < lastBracket {
			size = strings.IndexByte(segment[at+2:], ']') + len("[x]")
			if strings.HasPrefix(segment[at+size-2:], ":]]") {
				size++
			}
		}
		tokens = append(tokens, segment[at:at+size])
		at += size
	}
	return tokens
}
