package patterns

import (
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A shape is what every match of an expression looks like. It spares most
// texts an expression that has no word, such as one for a card's number.
type shape struct {
	shortest int       // bytes
	alphabet [256]bool // that a match may hold
	marks    string    // punctuation that it must hold
}

func shapeOf(expression *syntax.Regexp) *shape {
	s := &shape{}
	s.shortest = s.add(expression, true)
	return s
}

// add takes in a part of the expression, and returns the length of its shortest
// match. certain says that every match of the whole goes through this part.
func (s *shape) add(part *syntax.Regexp, certain bool) (shortest int) {
	switch part.Op {
	case syntax.OpLiteral:
		for _, c := range part.Rune {
			s.allow(c, c)
			for other := unicode.SimpleFold(c); other != c; other = unicode.SimpleFold(other) {
				s.allow(other, other)
			}
			isMark := c < utf8.RuneSelf && !unicode.IsLetter(c)
			if certain && isMark && !strings.ContainsRune(s.marks, c) {
				s.marks += string(c)
			}
		}
		return len(part.Rune)
	case syntax.OpCharClass:
		for i := 0; i < len(part.Rune); i += 2 {
			s.allow(part.Rune[i], part.Rune[i+1])
		}
		return 1
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		s.allow(0, unicode.MaxRune)
		return 1
	case syntax.OpStar, syntax.OpQuest, syntax.OpRepeat:
		return part.Min * s.add(part.Sub[0], certain && part.Min > 0)
	case syntax.OpAlternate:
		shortest = s.add(part.Sub[0], false)
		for _, branch := range part.Sub[1:] {
			shortest = min(shortest, s.add(branch, false))
		}
	default: // a sequence, a group, a plus, or something with no width
		for _, next := range part.Sub {
			shortest += s.add(next, certain)
		}
	}
	return shortest
}

// allow adds a range to the alphabet. Any character beyond ASCII adds all the high bytes.
func (s *shape) allow(first, last rune) {
	if last >= utf8.RuneSelf {
		first = min(first, utf8.RuneSelf)
		last = 0xFF
	}
	for c := first; c <= last; c++ {
		s.alphabet[c] = true
	}
}

// mayBeIn reports whether text has the marks, and a long enough run of the alphabet.
// It reads each run backwards, so that one stray byte skips the whole of it.
func (s *shape) mayBeIn(text string) bool {
	for _, mark := range []byte(s.marks) {
		if strings.IndexByte(text, mark) < 0 {
			return false
		}
	}
	start := 0
	known := 0 // the bytes from start up to here are in the alphabet
	for start+s.shortest <= len(text) {
		end := start + s.shortest
		i := end
		for i > known && s.alphabet[text[i-1]] {
			i--
		}
		if i == known {
			return true
		}
		start = i
		known = end
	}
	return false
}
