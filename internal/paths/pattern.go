package paths

import (
	"errors"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// anyDepth is the segment that stands for any number of them.
const anyDepth = "**"

// maxAlternatives bounds what the braces of one word expand to.
const maxAlternatives = 256

var (
	errPattern = errors.New(`a path pattern is a glob, such as .env.*, ~/.ssh/** or /etc/{passwd,shadow}`)
	errParent  = errors.New(`a path pattern cannot lead upwards with ".."`)
	errBraces  = errors.New("a path pattern has too many alternatives; split it")
)

// A pattern is one alternative of a written one.
type pattern struct {
	written  string
	segments []string // the first is empty, for the root, or anyDepth
}

func compile(text string) ([]*pattern, error) {
	if text == "" || !doublestar.ValidatePattern(fold(text)) {
		return nil, errPattern
	}
	alternatives, isExact := expandBraces(text)
	if !isExact {
		return nil, errBraces
	}
	var patterns []*pattern
	for _, alternative := range alternatives {
		parts := segments(nil, Clean(alternative))
		if parts[0] == ".." && len(parts) > 1 {
			return nil, errParent
		}
		if isInHome(parts) && parts[2] == anyUser {
			parts[2] = "*"
		}
		if parts[0] != "" && parts[0] != anyDepth {
			parts = slices.Insert(parts, 0, anyDepth)
		}
		patterns = append(patterns, &pattern{written: text, segments: parts})
	}
	return patterns, nil
}

func isInHome(parts []string) bool { return len(parts) > 2 && parts[0] == "" && parts[1] == "home" }

func (p *pattern) namesUser() bool { return isInHome(p.segments) && !hasWildcard(p.segments[2]) }

func hasWildcard(text string) bool {
	for i := range len(text) {
		if text[i] == '*' || text[i] == '?' || text[i] == '[' {
			return true
		}
	}
	return false
}

func (p *pattern) matches(parts []string) bool { return p.covers(parts, matchSegment) }

// covers reports whether the pattern's segments fit all of a path's. After a
// misfit it goes back only to the last anyDepth, so its time is linear in the path.
func (p *pattern) covers(parts []string, fits func(pattern, segment string) bool) bool {
	next := 0
	retryNext := -1
	retryAt := 0
	for at := 0; at < len(parts); {
		hasNext := next < len(p.segments)
		isAnyUser := at == 2 && next == 2 && isInHome(parts) && parts[2] == anyUser && p.namesUser()
		switch {
		case hasNext && p.segments[next] == anyDepth:
			next++
			retryNext = next
			retryAt = at
		case isAnyUser || (hasNext && fits(p.segments[next], parts[at])):
			next++
			at++
		case retryNext < 0:
			return false
		default:
			retryAt++
			next = retryNext
			at = retryAt
		}
	}
	return !slices.ContainsFunc(p.segments[next:], func(segment string) bool { return segment != anyDepth })
}

func matchSegment(pattern, segment string) bool {
	if pattern == "" || segment == "" || !hasWildcard(pattern) {
		return pattern == segment
	}
	return mayStartAlike(pattern, segment) && doublestar.MatchUnvalidated(pattern, segment)
}

// mayStartAlike rules out most pairs by their first byte.
func mayStartAlike(pattern, segment string) bool {
	return pattern[0] == segment[0] || hasWildcard(pattern[:1])
}

// expandBraces returns the words that "{a,b}" stands for, up to maxAlternatives.
// Past that, a star takes the place of the braces that are left.
func expandBraces(word string) (words []string, isExact bool) {
	words = []string{word}
	isExact = true
	for i := 0; i < len(words); {
		before, choices, after := cutBraces(words[i])
		if choices == nil {
			i++
			continue
		}
		if len(words)+len(choices) > maxAlternatives {
			start := strings.IndexByte(words[i], '{')
			end := strings.LastIndexByte(words[i], '}')
			words[i] = words[i][:start] + "*" + words[i][end+1:]
			isExact = false
			continue
		}
		words[i] = before + choices[0] + after
		for _, choice := range choices[1:] {
			words = append(words, before+choice+after)
		}
	}
	return words, isExact
}

// cutBraces splits a word around the first braces that close and hold a comma.
func cutBraces(word string) (before string, choices []string, after string) {
	start := -1
	for i := range len(word) {
		switch {
		case word[i] == '{':
			start = i
		case word[i] == '}' && start >= 0:
			if inner := word[start+1 : i]; strings.Contains(inner, ",") {
				return word[:start], strings.Split(inner, ","), word[i+1:]
			}
			start = -1
		}
	}
	return word, nil, ""
}
