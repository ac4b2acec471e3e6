package redact

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/strictjson"
)

const (
	// shortestKnown is the length from which a secret is looked for again.
	shortestKnown = 8
	// longestHead is how much of a secret it is looked up by.
	longestHead = 64
	// maxPerHead bounds the comparisons at one offset, and so keeps a search linear.
	maxPerHead = 16
)

// A position orders the bytes of a request as their values are numbered.
type position struct {
	rank   rank
	offset int
}

func (p position) isAfter(other position) bool {
	return p.rank > other.rank || (p.rank == other.rank && p.offset > other.offset)
}

// anywhere is before every byte of a message.
var anywhere = position{offset: -1}

// A known is one spelling of a secret that its name gave away.
type known struct {
	spelling, value, kind string
	first                 position
}

// repeats finds known secrets where they stand without their names. The zero value knows none.
type repeats struct {
	opens   [256]bool
	lengths map[string]uint64 // by a head's first bytes, a bit for each length that such heads have
	byHead  map[string][]known
}

// learn remembers a secret, unless it could be a word or is found by itself wherever it is.
func (r *Redactor) learn(found *Replacement, first position) {
	if found.Class != sensitive.Secrets || !isUnusual(found.value) {
		return
	}
	if found.Kind != "secret" && found.Kind != "password" && found.Kind != "authorization" {
		bare := r.detector.Find("x" + found.value + "x")
		if len(bare) == 1 && bare[0].Value == found.value {
			return
		}
	}
	if r.repeats == nil {
		r.repeats = &repeats{lengths: map[string]uint64{}, byHead: map[string][]known{}}
	}
	quoted := strictjson.Quote(found.value) // as in JSON inside a string
	for _, spelling := range []string{found.value, quoted[1 : len(quoted)-1]} {
		r.repeats.add(known{spelling: spelling, value: found.value, kind: found.Kind, first: first})
	}
}

// isUnusual tells a value from words and names, such as "postgres" or "test-password", and from numbers.
func isUnusual(value string) bool {
	if len(value) < shortestKnown || !strings.ContainsFunc(value, unicode.IsLetter) {
		return false
	}
	hasSign := strings.ContainsFunc(value, func(c rune) bool { return !unicode.IsLetter(c) && !strings.ContainsRune("-_. ", c) })
	capitals := 0
	for _, c := range value {
		if unicode.IsUpper(c) {
			capitals++
		}
	}
	isScrambled := capitals*4 > len(value) && strings.ContainsFunc(value, unicode.IsLower)
	return hasSign || isScrambled || len(value) >= 20
}

func (s *repeats) add(secret known) {
	head := secret.spelling[:min(len(secret.spelling), longestHead)]
	others := s.byHead[head]
	if len(others) == maxPerHead || slices.ContainsFunc(others, func(k known) bool { return k.spelling == secret.spelling }) {
		return
	}
	s.opens[head[0]] = true
	s.lengths[head[:shortestKnown]] |= 1 << (len(head) - 1)
	s.byHead[head] = append(others, secret)
}

// longestAt returns the longest secret that a text starts with, of those found before a position.
func (s *repeats) longestAt(text string, at position) (longest known) {
	for lengths := s.lengths[text[:shortestKnown]]; lengths != 0; lengths &= lengths - 1 {
		length := bits.TrailingZeros64(lengths) + 1
		if length > len(text) {
			break
		}
		for _, secret := range s.byHead[text[:length]] {
			if len(secret.spelling) > len(longest.spelling) && at.isAfter(secret.first) && strings.HasPrefix(text, secret.spelling) {
				longest = secret
			}
		}
	}
	return longest
}

// find returns the repeats in a text, in order, up to one more than [MaxValues].
// locate gives the position of an offset, and is asked in order.
func (s *repeats) find(text string, locate func(offset int) position) []sensitive.Match {
	var matches []sensitive.Match
	for at := 0; at+shortestKnown <= len(text); at++ {
		if !s.opens[text[at]] {
			continue
		}
		secret := s.longestAt(text[at:], locate(at))
		if secret.spelling == "" {
			continue
		}
		end := at + len(secret.spelling)
		matches = append(matches, sensitive.Match{Start: at, End: end, Kind: secret.kind, Class: sensitive.Secrets, Value: secret.value})
		if len(matches) > MaxValues {
			break
		}
		at = end - 1
	}
	return matches
}

// inText returns the replacements for the repeats in a plain text.
func (s *repeats) inText(text string) []Replacement {
	var found []Replacement
	for _, match := range s.find(text, func(offset int) position { return position{rank: latest + 1, offset: offset} }) {
		found = append(found, replacementOf(&match))
	}
	return found
}

// withRepeats adds the repeats in JSON to what was found in it. Both are in the order of their offsets.
func (r *Redactor) withRepeats(ctx context.Context, value strictjson.Value, found []Replacement, skip Skip) ([]Replacement, error) {
	if r.repeats == nil {
		return found, nil
	}
	var repeated []Replacement
	for place := range value.Places() {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		offsets := place.Offsets()
		at := rankOf(place)
		matches := r.repeats.find(place.Text(), func(offset int) position { return position{rank: at, offset: offsets.Seek(offset)} })
		if len(matches) == 0 || (skip != nil && skip(place)) {
			continue
		}
		isListed := overlaps(found, place.Start, place.End)
		repeated = r.appendMatches(repeated, place, matches, !isListed)
		if len(repeated) > MaxValues {
			return nil, ErrTooMany
		}
	}
	found = joined(found, repeated)
	if len(found) > MaxValues {
		return nil, ErrTooMany
	}
	for i := range found {
		found[i].Path = r.repeats.hide(found[i].Path)
	}
	return found, nil
}

// hide puts "*" for each step of a path that holds a repeat.
func (s *repeats) hide(path string) string {
	if path == "" {
		return ""
	}
	steps := strings.Split(path, "/")
	for i, step := range steps {
		if len(s.inText(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))) > 0 {
			steps[i] = "*"
		}
	}
	return strings.Join(steps, "/")
}

// joined merges two ordered lists, without the repeats that were found anyway.
func joined(found, repeated []Replacement) []Replacement {
	repeated = slices.DeleteFunc(repeated, func(repeat Replacement) bool { return overlaps(found, repeat.Start, repeat.End) })
	return sorted(append(found, repeated...))
}

func sorted(found []Replacement) []Replacement {
	slices.SortFunc(found, func(a, b Replacement) int { return cmp.Compare(a.Start, b.Start) })
	return found
}

// overlaps reports whether any of an ordered list touches a span.
func overlaps(found []Replacement, start, end int) bool {
	next, _ := slices.BinarySearchFunc(found, start+1, func(f Replacement, offset int) int { return cmp.Compare(f.End, offset) })
	return next < len(found) && found[next].Start < end
}
