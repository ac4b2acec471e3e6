// Package glob matches names against patterns in which "*" stands for any run
// of characters, and "\*" for a star.
package glob

import "strings"

// A Pattern is the literal parts between its stars.
type Pattern []string

// New compiles a pattern. Any text is a valid pattern.
func New(text string) Pattern {
	var parts Pattern
	escaped := false
	for part := range strings.SplitSeq(text, "*") {
		if escaped {
			last := len(parts) - 1
			parts[last] = strings.TrimSuffix(parts[last], `\`) + "*" + part
		} else {
			parts = append(parts, part)
		}
		escaped = strings.HasSuffix(part, `\`)
	}
	return parts
}

// IsExact reports whether p has no wildcard.
func (p Pattern) IsExact() bool { return len(p) == 1 }

// Prefix is what every match starts with.
func (p Pattern) Prefix() string { return p[0] }

// Match reports whether p covers the whole of name.
func (p Pattern) Match(name string) bool {
	if p.IsExact() {
		return name == p[0]
	}
	rest, opens := strings.CutPrefix(name, p[0])
	rest, closes := strings.CutSuffix(rest, p[len(p)-1])
	if !opens || !closes {
		return false
	}
	for _, part := range p[1 : len(p)-1] {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		if !found {
			return false
		}
	}
	return true
}

// Overlaps reports whether some name matches both.
func (p Pattern) Overlaps(other Pattern) bool {
	if p.IsExact() {
		return other.Match(p[0])
	}
	if other.IsExact() {
		return p.Match(other[0])
	}
	// Whatever one needs in the middle, the other's star can take.
	last := p[len(p)-1]
	otherLast := other[len(other)-1]
	startsAgree := strings.HasPrefix(p[0], other[0]) || strings.HasPrefix(other[0], p[0])
	endsAgree := strings.HasSuffix(last, otherLast) || strings.HasSuffix(otherLast, last)
	return startsAgree && endsAgree
}

// exactSpecificity is above the length of any pattern.
const exactSpecificity = 1 << 20

// Specificity orders patterns: exact ones first, then by what they spell out.
func (p Pattern) Specificity() int {
	if p.IsExact() {
		return exactSpecificity
	}
	return len(strings.Join(p, ""))
}
