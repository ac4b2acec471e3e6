package paths

import (
	"slices"
	"strings"
)

// usualDepth is how many segments a path can have and be matched without an allocation.
const usualDepth = 16

// A List is a set of paths to deny. The zero value is empty, and so is nil.
// Once filled, it is safe for concurrent use.
type List struct {
	denied, excepted index
}

// An index finds the few patterns that a path could match.
type index struct {
	all       []*pattern
	bySegment map[string][]*pattern // under one segment that each spells out
	others    []*pattern            // those that spell out none
	initials  [256]bool             // of the keys of bySegment, to save most look-ups
}

// Add denies the paths that a pattern covers or, if it starts with "!", excepts
// them from all the others. A pattern that starts with "/" or "~" is matched
// from there, and any other at every depth. "*", "?", "[a-z]" and "{a,b}" work
// as in a shell, and "**" is any number of segments, or none.
func (l *List) Add(text string) error {
	to := &l.denied
	if rest, isException := strings.CutPrefix(text, "!"); isException {
		to = &l.excepted
		text = rest
	}
	patterns, err := compile(text)
	for _, p := range patterns {
		to.add(p)
	}
	return err
}

// IsEmpty reports whether the list denies nothing.
func (l *List) IsEmpty() bool { return l == nil || len(l.denied.all) == 0 }

// Match returns a pattern that denies the path, as it was written.
func (l *List) Match(name string) (pattern string, denied bool) {
	if l.IsEmpty() || name == "" {
		return "", false
	}
	var space [usualDepth]string
	return l.match(split(space[:0], name))
}

// A Name is a path that is taken apart once, to be matched with many lists.
type Name []string

// Parse takes a path apart. The empty one matches nothing.
func Parse(name string) Name {
	if name == "" {
		return nil
	}
	return split(make([]string, 0, strings.Count(name, "/")+1), name)
}

// MatchName is Match for a parsed path.
func (l *List) MatchName(name Name) (pattern string, denied bool) {
	if l.IsEmpty() || name == nil {
		return "", false
	}
	return l.match(name)
}

func (l *List) match(parts []string) (pattern string, denied bool) {
	found := l.denied.find(parts)
	if found == nil || l.excepted.find(parts) != nil {
		return "", false
	}
	return found.written, true
}

// MatchGlob is Match for a word that a shell or a search tool expands: it
// reports whether the word could name a denied path. As in a shell, a wildcard
// does not stand for a name's leading dot. A relative word counts only if it
// spells out the start of a denied name, so ".en*" does, and "*.json" does not.
func (l *List) MatchGlob(word string) (pattern string, denied bool) {
	if l.IsEmpty() {
		return "", false
	}
	if !strings.Contains(word, "{") {
		return l.matchGlob(word)
	}
	alternatives, _ := expandBraces(word)
	for _, alternative := range alternatives {
		pattern, denied = l.matchGlob(alternative)
		if denied {
			return pattern, true
		}
	}
	return "", false
}

func (l *List) matchGlob(word string) (pattern string, denied bool) {
	if word == "" {
		return "", false
	}
	var space [usualDepth]string
	parts := split(space[:0], word)
	pattern, denied = l.match(parts)
	if denied || !hasWildcard(word) {
		return pattern, denied
	}
	if l.excepted.find(parts) != nil {
		return "", false
	}
	for _, p := range l.denied.all {
		if p.overlaps(parts) {
			return p.written, true
		}
	}
	return "", false
}

func (x *index) add(p *pattern) {
	x.all = append(x.all, p)
	for _, segment := range slices.Backward(p.segments) {
		if segment == "" || hasWildcard(segment) {
			continue
		}
		if x.bySegment == nil {
			x.bySegment = map[string][]*pattern{}
		}
		x.bySegment[segment] = append(x.bySegment[segment], p)
		x.initials[segment[0]] = true
		if p.namesUser() { // a path may spell that user as "~"
			x.others = append(x.others, p)
		}
		return
	}
	x.others = append(x.others, p)
}

// find returns nil if no pattern matches.
func (x *index) find(parts []string) *pattern {
	var space [usualDepth]string
	tried := space[:0]
	for _, part := range parts {
		if part == "" || !x.initials[part[0]] {
			continue
		}
		candidates := x.bySegment[part]
		if candidates == nil || slices.Contains(tried, part) {
			continue
		}
		tried = append(tried, part)
		if p := firstMatch(candidates, parts); p != nil {
			return p
		}
	}
	return firstMatch(x.others, parts)
}

func firstMatch(patterns []*pattern, parts []string) *pattern {
	for _, p := range patterns {
		if p.matches(parts) {
			return p
		}
	}
	return nil
}
