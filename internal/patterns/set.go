// Package patterns matches many regular expressions against long texts.
//
// Go's engine takes tens of nanoseconds a byte for each expression. Most
// expressions need some word to be present, so one quick pass looks for all
// those words, and an expression runs only on a text that has its word.
package patterns

import (
	"context"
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
	caseBits   = 0x202020   // turn a window's letters to lower case
	multiplier = 0x9E3779B1 // spreads a window over the hash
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

// A word is text without which an expression cannot match.
type word struct {
	text       string
	expression int
}

// Add gives an expression the next index.
func (s *Set) Add(expression *regexp.Regexp) {
	index := len(s.expressions)
	s.expressions = append(s.expressions, expression)
	parsed, _ := syntax.Parse(expression.String(), syntax.Perl) // as regexp.Compile has done
	words := requiredWords(parsed)
	shape := shapeOf(parsed)
	s.shapes = append(s.shapes, shape)
	if index == 0 || shape.shortest < s.shortest {
		s.shortest = shape.shortest
	}
	if words == nil {
		s.always = append(s.always, index)
	}
	for _, text := range words {
		s.addWord(word{text, index})
	}
}

func (s *Set) addWord(w word) {
	if s.table == nil {
		s.table = new([1 << hashBits]uint16)
	}
	slot := &s.table[hash(trigram(w.text))]
	if *slot == 0 {
		s.buckets = append(s.buckets, nil)
		*slot = uint16(len(s.buckets))
	}
	bucket := *slot - 1
	s.buckets[bucket] = append(s.buckets[bucket], w)
}

// Len is the number of expressions.
func (s *Set) Len() int { return len(s.expressions) }

// Shortest is the length under which no text matches.
func (s *Set) Shortest() int { return s.shortest }

func (s *Set) matches(ctx context.Context, index int, text string) bool {
	if len(text) >= longText && ctx.Err() != nil {
		return false
	}
	return s.shapes[index].mayBeIn(text) && Match(ctx, s.expressions[index], text)
}

func trigram(text string) uint32 { return uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 }

// hash maps the window in the three low bytes to a slot of the table.
func hash(bytes uint32) uint32 {
	folded := (bytes | caseBits) << 8
	return (folded * multiplier) >> (32 - hashBits)
}

// Matching yields the index of each expression that matches text, once. It
// gives up on a long text soon after ctx ends.
func (s *Set) Matching(ctx context.Context, text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, index := range s.always {
			if s.matches(ctx, index, text) && !yield(index) {
				return
			}
		}
		for index, hasWord := range s.candidates(text) {
			if hasWord && s.matches(ctx, index, text) && !yield(index) {
				return
			}
		}
	}
}

// candidates marks the expressions whose word is in text. It is nil if none is.
func (s *Set) candidates(text string) (marked []bool) {
	if s.table == nil {
		return nil
	}
	for rest := s.skip(text); len(rest) >= window; rest = s.skip(rest) {
		for range min(stride, len(rest)-window+1) {
			if bucket := s.table[hash(trigram(rest))]; bucket != 0 {
				marked = s.markWords(marked, s.buckets[bucket-1], rest)
			}
			rest = rest[1:]
		}
	}
	// Under (?i), the long s and the Kelvin sign match "s" and "k", which the pass does not see.
	if strings.Contains(text, "\u017F") || strings.Contains(text, "\u212A") {
		return s.candidates(strings.NewReplacer("\u017F", "s", "\u212A", "k").Replace(text))
	}
	return marked
}

// skip drops the start of a text where no word begins, six windows at a time.
func (s *Set) skip(text string) string {
	table := s.table
	for len(text) >= 8 {
		w := binary.LittleEndian.Uint64([]byte(text[:8]))
		firstThree := table[hash(uint32(w))] | table[hash(uint32(w>>8))] | table[hash(uint32(w>>16))]
		lastThree := table[hash(uint32(w>>24))] | table[hash(uint32(w>>32))] | table[hash(uint32(w>>40))]
		if firstThree|lastThree != 0 {
			break
		}
		text = text[stride:]
	}
	return text
}

// markWords marks the expressions of the words that rest starts with.
func (s *Set) markWords(marked []bool, words []word, rest string) []bool {
	for _, w := range words {
		if len(rest) >= len(w.text) && strings.EqualFold(rest[:len(w.text)], w.text) {
			if marked == nil {
				marked = make([]bool, len(s.expressions))
			}
			marked[w.expression] = true
		}
	}
	return marked
}
