package strictjson

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// The lowest and the highest bit of each byte in a word.
const (
	ones  = 0x0101010101010101
	highs = 0x8080808080808080
)

// special sets the high bit of the first byte in word that is a quote, a
// backslash, a control character or not ASCII. Bits above it mean nothing.
func special(word uint64) uint64 {
	controls := word - ones*' '
	quotes := (word ^ ones*'"') - ones
	backslashes := (word ^ ones*'\\') - ones
	return (word | controls | quotes | backslashes) & highs
}

// quoted scans the string at i. A plain string is ASCII with no escapes.
func (s *scanner) quoted(i int) (end int, plain bool) {
	i, plain = skipText(s.data, i+1)
	if s.peek(i) == '"' {
		return i + 1, plain
	}
	return s.quotedFrom(i, plain)
}

// quotedFrom scans the rest of a string, sixteen bytes at a time: most of a request is prose.
func (s *scanner) quotedFrom(i int, isPlainSoFar bool) (end int, plain bool) {
	data := s.data
	plain = isPlainSoFar
	for {
		for i+16 <= len(data) {
			words := (*[16]byte)(data[i : i+16])
			first := special(binary.LittleEndian.Uint64(words[:8]))
			second := special(binary.LittleEndian.Uint64(words[8:]))
			if first|second != 0 {
				// Move to the special byte without a branch, which would be hard to predict.
				inFirst := bits.TrailingZeros64(first) / 8 // 8 if it is not there
				inSecond := bits.TrailingZeros64(second) / 8
				i += inFirst + (inFirst/8)*inSecond
				break
			}
			i += 16
		}
		c := s.peek(i)
		switch {
		case c == '"':
			return i + 1, plain
		case c == '\\' && isShortEscape[s.peek(i+1)]:
			i += 2
			plain = false
			continue
		case c == '\\':
			i = s.escape(i)
			plain = false
		case c >= utf8.RuneSelf:
			i = s.runes(i)
			plain = false
		case c < ' ':
			i = s.fail(i, "a control character that is not escaped")
		default:
			i++
		}
		if i == failed {
			return failed, false
		}
	}
}

var isShortEscape = [256]bool{'"': true, '\\': true, '/': true, 'b': true, 'f': true, 'n': true, 'r': true, 't': true}

// escape scans a \u escape. It lets a lone surrogate pass: clients that cut prose in the middle of
// an emoji send them, and vendors accept them.
func (s *scanner) escape(i int) int {
	hasFourDigits := isHex(s.peek(i+2)) && isHex(s.peek(i+3)) && isHex(s.peek(i+4)) && isHex(s.peek(i+5))
	if s.peek(i+1) == 'u' && hasFourDigits {
		return i + 6
	}
	return s.fail(i, "an invalid escape")
}

func isHex(c byte) bool {
	lower := c | lowerCaseBit
	return isDigit(c) || ('a' <= lower && lower <= 'f')
}

// runes scans a run of characters that are not ASCII.
func (s *scanner) runes(i int) int {
	for s.peek(i) >= utf8.RuneSelf {
		_, size := utf8.DecodeRune(s.data[i:])
		if size == 1 && !s.tolerate() {
			return s.fail(i, "invalid UTF-8")
		}
		i += size
	}
	return i
}
