// Package patterns matches many regular expressions against long texts.
//
// Go's engine takes tens of nanoseconds a byte for each expression. Most
// expressions need some word to be present, so one quick pass looks for all
// those words, and an expression runs only on a text that has its word.
package patterns

import (
	"iter"
	"regexp"
	"regexp/syntax"
	"strings"
)

const (
	window     = 3 // bytes of a word that the pass hashes
	hashBits   = 14
	caseBits   = 0x202020
	multiplier = 0x9E3779B1
)

// A Set is safe for concurrent use once all its expressions are added.
type Set struct {
	expressions []*regexp.Regexp
	always      []int // those that need no word
	buckets     [][]word
	table       *[1 << hashBits]uint16 // from a hash to its bucket, plus one
}

type word struct {
	text       string
	expression int
}

// Add gives an expression the next index.
func (s *Set) Add(expression *regexp.Regexp) {
	index := len(s.expressions)
	s.expressions = append(s.expressions, expression)
	var words []string
	if parsed, err := syntax.Parse(expression.String(), syntax.Perl); err == nil {
		words = needed(parsed)
	}
	if words == nil {
		s.always = append(s.always, index)
	}
	for _, text := range words {
		if s.table == nil {
			s.table = new([1 << hashBits]uint16)
		}
		slot := &s.table[hash(uint32(text[0])<<16|uint32(text[1])<<8|uint32(text[2]))]
		if *slot == 0 {
			s.buckets = append(s.buckets, nil)
			*slot = uint16(len(s.buckets))
		}
		s.buckets[*slot-1] = append(s.buckets[*slot-1], word{text, index})
	}
}

// Len is the number of expressions.
func (s *Set) Len() int { return len(s.expressions) }

func hash(recent uint32) uint32 { return ((recent | caseBits) << 8) * multiplier >> (32 - hashBits) }

// Matching yields the index of each expression that matches text, once.
func (s *Set) Matching(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, index := range s.always {
			if s.expressions[index].MatchString(text) && !yield(index) {
				return
			}
		}
		for index, hinted := range s.hints(text) {
			if hinted && s.expressions[index].MatchString(text) && !yield(index) {
				return
			}
		}
	}
}

// hints marks the expressions whose word is in text. It is nil if none is.
func (s *Set) hints(text string) (hinted []bool) {
	if s.table == nil {
		return nil
	}
	table, recent, high := s.table, uint32(0), byte(0)
	for i := range len(text) {
		recent, high = recent<<8|uint32(text[i]), high|text[i]
		if bucket := table[hash(recent)]; bucket != 0 && i >= window-1 {
			hinted = s.confirm(hinted, s.buckets[bucket-1], text[i-window+1:])
		}
	}
	// Under (?i) these two match "s" and "k", which the pass does not see.
	if high >= 0x80 && (strings.Contains(text, "\u017F") || strings.Contains(text, "\u212A")) {
		return s.hints(strings.NewReplacer("\u017F", "s", "\u212A", "k").Replace(text))
	}
	return hinted
}

func (s *Set) confirm(hinted []bool, candidates []word, rest string) []bool {
	for _, candidate := range candidates {
		if len(rest) >= len(candidate.text) && strings.EqualFold(rest[:len(candidate.text)], candidate.text) {
			if hinted == nil {
				hinted = make([]bool, len(s.expressions))
			}
			hinted[candidate.expression] = true
		}
	}
	return hinted
}
