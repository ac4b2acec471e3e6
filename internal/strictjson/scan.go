package strictjson

import "fmt"

// failed is what the scanner's methods return in place of an end offset.
const failed = -1

// A scanner checks the grammar and builds the outline in the same pass. Its
// methods take the offset at which something starts, and return where it ends.
// BenchmarkParse compares it with jsontext, to which a property test holds it equal.
type scanner struct {
	outline
	data []byte
	err  error

	isLenient bool // it accepts what [Parser.ParseLenient] does
	isLoose   bool // it has met some of that
}

func (s *scanner) fail(offset int, found string) int {
	if offset >= len(s.data) {
		offset = len(s.data)
		found = "unexpected end"
	}
	s.err = fmt.Errorf("%w: %s at offset %d", ErrMalformed, found, offset)
	return failed
}

func (s *scanner) skipSpace(i int) int {
	for i < len(s.data) && s.data[i] <= ' ' && isSpace(s.data[i]) {
		i++
	}
	return i
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

// peek gives 0, which fits nowhere in the grammar, past the end.
func (s *scanner) peek(i int) byte {
	if uint(i) < uint(len(s.data)) {
		return s.data[i]
	}
	return 0
}

// value scans the value at i. self is its node in the outline, or noNode.
func (s *scanner) value(i, depth, self int) int {
	c := s.peek(i)
	switch c {
	case '"':
		end, _ := s.quoted(i)
		return end
	case '{', '[':
		if depth >= MaxDepth {
			goesOn := s.tolerate() && depth < maxLenientDepth
			if !goesOn {
				s.err = fmt.Errorf("%w: it nests over %d levels deep at offset %d", ErrTooLarge, depth, i)
				return failed
			}
		}
		return s.container(i, depth, self, c == '{')
	case 't':
		return s.word(i, "true")
	case 'f':
		return s.word(i, "false")
	case 'n':
		return s.word(i, "null")
	case 'N':
		return s.nonFinite(i, "NaN")
	default:
		return s.number(i)
	}
}

// container scans an object or an array.
func (s *scanner) container(i, depth, self int, isObject bool) int {
	closer := s.data[i] + 2 // ']' and '}' both stand two after their openers
	outlining := self != noNode && depth < outlineDepth
	i = s.skipSpace(i + 1)
	if s.peek(i) == closer {
		return i + 1
	}
	for {
		var child node
		if isObject {
			i = s.key(i, &child)
			if i == failed {
				return failed
			}
		}
		index := noNode
		if outlining {
			// Readers walk lists of objects, and not vectors of numbers.
			isWalked := isObject || s.peek(i) == '{'
			if isWalked && len(s.nodes) < maxNodes {
				index = s.add(self, child)
			} else {
				// The outline has all of a value's children, or none.
				s.nodes = s.nodes[:self+1]
				outlining = false
			}
		}
		var end int
		if s.peek(i) == '"' { // most values are strings, and this saves them a call
			end, _ = s.quoted(i)
		} else {
			end = s.value(i, depth+1, index)
		}
		if end == failed {
			return failed
		}
		if outlining {
			s.close(index, i, end)
		}
		i = s.skipSpace(end)
		switch s.peek(i) {
		case ',':
			i = s.skipSpace(i + 1)
		case closer:
			return i + 1
		default:
			return s.fail(i, "expected ',' or '"+string(closer)+"'")
		}
	}
}

// key scans a member's key and colon, and returns where its value starts.
func (s *scanner) key(i int, member *node) int {
	if s.peek(i) != '"' {
		return s.fail(i, "expected a key in double quotes")
	}
	end, plain := s.quoted(i)
	if end == failed {
		return failed
	}
	member.keyStart = int32(i)
	member.keyEnd = int32(end)
	member.plainKey = plain
	i = s.skipSpace(end)
	if s.peek(i) != ':' {
		return s.fail(i, "expected ':'")
	}
	return s.skipSpace(i + 1)
}

func (s *scanner) word(i int, word string) int {
	end := i + len(word)
	if end <= len(s.data) && string(s.data[i:end]) == word {
		return end
	}
	return s.fail(i, "expected a value")
}

func (s *scanner) number(i int) int {
	if s.peek(i) == '-' {
		i++
	}
	if s.peek(i) == 'I' {
		return s.nonFinite(i, "Infinity")
	}
	if s.peek(i) == '0' {
		i++
	} else {
		i = s.digits(i, "expected a value")
	}
	if i == failed {
		return failed
	}
	if s.peek(i) == '.' {
		i = s.digits(i+1, "expected a digit")
		if i == failed {
			return failed
		}
	}
	if s.peek(i)|lowerCaseBit != 'e' {
		return i
	}
	i++
	if s.peek(i) == '+' || s.peek(i) == '-' {
		i++
	}
	return s.digits(i, "expected a digit")
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// digits scans one or more digits, or fails with the complaint.
func (s *scanner) digits(start int, complaint string) int {
	i := start
	for isDigit(s.peek(i)) {
		i++
	}
	if i == start {
		return s.fail(i, complaint)
	}
	return i
}
