package strictjson

import "fmt"

// failed is what the scanner's methods return in place of an end offset.
const failed = -1

// A scanner checks the grammar and draws the outline in the same pass.
type scanner struct {
	outline
	data []byte
	err  error
}

func (s *scanner) fail(offset int, found string) int {
	if offset >= len(s.data) {
		offset = len(s.data)
		found = "unexpected end"
	}
	s.err = fmt.Errorf("%w: %s at offset %d", ErrMalformed, found, offset)
	return failed
}

func (s *scanner) space(i int) int {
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
	switch c := s.peek(i); c {
	case '"':
		end, _ := s.quoted(i)
		return end
	case '{', '[':
		if depth == MaxDepth {
			s.err = fmt.Errorf("%w: it nests over %d levels deep at offset %d", ErrTooLarge, MaxDepth, i)
			return failed
		}
		return s.container(i, depth, self, c == '{')
	case 't':
		return s.word(i, "true")
	case 'f':
		return s.word(i, "false")
	case 'n':
		return s.word(i, "null")
	default:
		return s.number(i)
	}
}

func (s *scanner) container(i, depth, self int, isObject bool) int {
	closer := s.data[i] + 2 // ']' and '}' both stand two after their openers
	drawing := self != noNode && depth < outlineDepth
	i = s.space(i + 1)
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
		// Only lists of objects are walked by readers; a vector of numbers is not.
		if drawing && (len(s.nodes) == maxNodes || (!isObject && s.peek(i) != '{')) {
			s.nodes = s.nodes[:self+1]
			drawing = false
		}
		index := noNode
		if drawing {
			index = s.add(self, child)
		}
		var end int
		if s.peek(i) == '"' { // most values, for which a call less counts
			end, _ = s.quoted(i)
		} else {
			end = s.value(i, depth+1, index)
		}
		if end == failed {
			return failed
		}
		if drawing {
			s.close(index, i, end)
		}
		i = s.space(end)
		switch s.peek(i) {
		case ',':
			i = s.space(i + 1)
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
	i = s.space(end)
	if s.peek(i) != ':' {
		return s.fail(i, "expected ':'")
	}
	return s.space(i + 1)
}

func (s *scanner) word(i int, word string) int {
	if end := i + len(word); end <= len(s.data) && string(s.data[i:end]) == word {
		return end
	}
	return s.fail(i, "expected a value")
}

func (s *scanner) number(i int) int {
	if s.peek(i) == '-' {
		i++
	}
	if s.peek(i) == '0' {
		i++
	} else if i = s.digits(i, "expected a value"); i == failed {
		return failed
	}
	if s.peek(i) == '.' {
		i = s.digits(i+1, "expected a digit")
		if i == failed {
			return failed
		}
	}
	if s.peek(i)|0x20 != 'e' {
		return i
	}
	i++
	if s.peek(i) == '+' || s.peek(i) == '-' {
		i++
	}
	return s.digits(i, "expected a digit")
}

func (s *scanner) digits(start int, otherwise string) int {
	i := start
	for s.peek(i)-'0' <= 9 {
		i++
	}
	if i == start {
		return s.fail(i, otherwise)
	}
	return i
}
