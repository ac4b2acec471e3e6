package strictjson

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

const (
	ones  = 0x0101010101010101
	highs = 0x8080808080808080
)

// special sets the high bit of the first byte in word that is a quote, a
// backslash, a control character or not ASCII. Bits above it mean nothing.
func special(word uint64) uint64 {
	return (word | (word - ones*' ') | ((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones)) & highs
}

// quoted scans the string at i, eight bytes at a time: most of a request is
// prose. A plain string is ASCII with no escapes.
func (s *scanner) quoted(i int) (end int, plain bool) {
	data := s.data
	plain = true
	for i++; i < len(data); {
		for i+8 <= len(data) {
			if found := special(binary.LittleEndian.Uint64(data[i:])); found != 0 {
				i += bits.TrailingZeros64(found) / 8
				break
			}
			i += 8
		}
		switch c := s.peek(i); {
		case c == '"':
			return i + 1, plain
		case c == '\\':
			plain = false
			if i = s.escape(i); i == failed {
				return failed, false
			}
		case c >= utf8.RuneSelf:
			plain = false
			if i = s.runes(i); i == failed {
				return failed, false
			}
		case c < ' ':
			return s.fail(i, "a control character that is not escaped"), false
		default:
			i++
		}
	}
	return s.fail(i, ""), false
}

// escape lets a lone surrogate pass: clients that cut prose in the middle of
// an emoji send them, and vendors accept them.
func (s *scanner) escape(i int) int {
	switch s.peek(i + 1) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return i + 2
	case 'u':
		if isHex(s.peek(i+2)) && isHex(s.peek(i+3)) && isHex(s.peek(i+4)) && isHex(s.peek(i+5)) {
			return i + 6
		}
	}
	return s.fail(i, "an invalid escape")
}

func isHex(c byte) bool { return c-'0' <= 9 || (c|0x20)-'a' <= 5 }

func (s *scanner) runes(i int) int {
	for s.peek(i) >= utf8.RuneSelf {
		_, size := utf8.DecodeRune(s.data[i:])
		if size == 1 {
			return s.fail(i, "invalid UTF-8")
		}
		i += size
	}
	return i
}
