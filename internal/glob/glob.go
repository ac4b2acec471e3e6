// Package glob matches names against patterns in which "*" stands for any run
// of characters, and "\*" for a star.
package glob

import (
	"iter"
	"strings"
)

// A Pattern is the literal parts between its stars.
type Pattern []string

// New compiles a pattern. Every text is one.
func New(text string) Pattern {
	var parts Pattern
	escaped := false
	for part := range strings.SplitSeq(text, "*") {
		if last := len(parts) - 1; escaped {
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
	if p.IsExact() || other.IsExact() {
		return (p.IsExact() && other.Match(p[0])) || (other.IsExact() && p.Match(other[0]))
	}
	last := p[len(p)-1]
	otherLast := other[len(other)-1]
	return (strings.HasPrefix(p[0], other[0]) || strings.HasPrefix(other[0], p[0])) &&
		(strings.HasSuffix(last, otherLast) || strings.HasSuffix(otherLast, last))
}

// Specificity orders patterns: exact ones first, then by what they spell out.
func (p Pattern) Specificity() int {
	if p.IsExact() {
		return 1 << 20
	}
	return len(strings.Join(p, ""))
}

// A Table finds the entries whose patterns match a name. Exact names cost one
// lookup, however many there are. The zero Table is empty.
type Table[T any] struct {
	exact map[string][]row[T]
	wild  []row[T]
}

type row[T any] struct {
	pattern Pattern
	entry   T
}

// Add files entry under a pattern.
func (t *Table[T]) Add(text string, entry T) {
	added := row[T]{New(text), entry}
	if !added.pattern.IsExact() {
		t.wild = append(t.wild, added)
		return
	}
	if t.exact == nil {
		t.exact = map[string][]row[T]{}
	}
	t.exact[added.pattern[0]] = append(t.exact[added.pattern[0]], added)
}

// Matching yields each entry that applies to name, exact ones first.
func (t *Table[T]) Matching(name string) iter.Seq2[Pattern, T] {
	return func(yield func(Pattern, T) bool) {
		for _, found := range t.exact[name] {
			if !yield(found.pattern, found.entry) {
				return
			}
		}
		for _, candidate := range t.wild {
			if candidate.pattern.Match(name) && !yield(candidate.pattern, candidate.entry) {
				return
			}
		}
	}
}

// All yields every pattern, in no order.
func (t *Table[T]) All() iter.Seq[Pattern] {
	return func(yield func(Pattern) bool) {
		for _, rows := range t.exact {
			if !yield(rows[0].pattern) {
				return
			}
		}
		for _, candidate := range t.wild {
			if !yield(candidate.pattern) {
				return
			}
		}
	}
}

// Has reports whether any entry applies to name.
func (t *Table[T]) Has(name string) bool {
	for range t.Matching(name) {
		return true
	}
	return false
}
