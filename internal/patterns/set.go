// Package patterns matches many regular expressions against long texts.
//
// Go's engine takes tens of nanoseconds a byte for each expression. Most
// expressions need some word to be present, so one quick pass looks for all
// those words, and an expression runs only on a text that has its word.
package patterns

import (
	"encoding/binary"
	"iter"
	"regexp"
	"regexp/syntax"
	"strings"
)

const (
	window     = 3 // bytes of a word that the pass hashes
	stride     = 6 // windows in eight bytes
	hashBits   = 14
	caseBits   = 0x202020
	multiplier = 0x9E3779B1
)

// A Set is safe for concurrent use once all its expressions are added.
type Set struct {
	expressions []*regexp.Regexp
	shapes      []*shape
	shortest    int   // of all matches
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
	parsed, _ := syntax.Parse(expression.String(), syntax.Perl) // as regexp.Compile has done
	words := needed(parsed)
	shape := shapeOf(parsed)
	s.shapes = append(s.shapes, shape)
	if index == 0 || shape.shortest < s.shortest {
		s.shortest = shape.shortest
	}
	if words == nil {
		s.always = append(s.always, index)
	}
	for _, text := range words {
		if s.table == nil {
			s.table = new([1 << hashBits]uint16)
		}
		slot := &s.table[hash(trigram(text))]
		if *slot == 0 {
			s.buckets = append(s.buckets, nil)
			*slot = uint16(len(s.buckets))
		}
		s.buckets[*slot-1] = append(s.buckets[*slot-1], word{text, index})
	}
}

// Len is the number of expressions.
func (s *Set) Len() int { return len(s.expressions) }

// Shortest is the length under which no text matches.
func (s *Set) Shortest() int { return s.shortest }

func (s *Set) matches(index int, text string) bool {
	return s.shapes[index].mayBeIn(text) && s.expressions[index].MatchString(text)
}

func trigram(text string) uint32 { return uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 }

// hash ignores the fourth byte.
func hash(recent uint32) uint32 { return ((recent | caseBits) << 8) * multiplier >> (32 - hashBits) }

// Matching yields the index of each expression that matches text, once.
func (s *Set) Matching(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, index := range s.always {
			if s.matches(index, text) && !yield(index) {
				return
			}
		}
		for index, hinted := range s.hints(text) {
			if hinted && s.matches(index, text) && !yield(index) {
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
	for rest := s.skip(text); len(rest) >= window; rest = s.skip(rest) {
		for range min(stride, len(rest)-window+1) {
			if bucket := s.table[hash(trigram(rest))]; bucket != 0 {
				hinted = s.confirm(hinted, s.buckets[bucket-1], rest)
			}
			rest = rest[1:]
		}
	}
	// Under (?i) these two match "s" and "k", which the pass does not see.
	if strings.Contains(text, "\u017F") || strings.Contains(text, "\u212A") {
		return s.hints(strings.NewReplacer("\u017F", "s", "\u212A", "k").Replace(text))
	}
	return hinted
}

// skip drops the start of a text where no word begins.
func (s *Set) skip(text string) string {
	for table := s.table; len(text) >= 8; text = text[stride:] {
		w := binary.LittleEndian.Uint64([]byte(text[:8]))
		if table[hash(uint32(w))]|table[hash(uint32(w>>8))]|table[hash(uint32(w>>16))]|
			table[hash(uint32(w>>24))]|table[hash(uint32(w>>32))]|table[hash(uint32(w>>40))] != 0 {
			break
		}
	}
	return text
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
