package redact

import (
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// unicodeEscape is the length of \uXXXX.
const unicodeEscape = 6

// A cursor finds where the bytes of a decoded string stand in its JSON. It only moves forward.
type cursor struct {
	raw              string // between the quotes
	written, decoded int
}

// seek returns the offset in the JSON for one in the decoded text.
func (c *cursor) seek(decoded int) int {
	for c.decoded < decoded && c.written < len(c.raw) {
		writtenSize, decodedSize := firstCharacter(c.raw[c.written:])
		c.written += writtenSize
		c.decoded += decodedSize
	}
	return c.written
}

// firstCharacter returns a character's size as it is written, and once it is decoded.
func firstCharacter(raw string) (written, decoded int) {
	if raw[0] != '\\' {
		_, size := utf8.DecodeRuneInString(raw)
		return size, size
	}
	if raw[1] != 'u' {
		return 2, 1
	}
	first := escapedRune(raw)
	if !utf16.IsSurrogate(first) {
		return unicodeEscape, utf8.RuneLen(first)
	}
	pair := utf16.DecodeRune(first, escapedRune(raw[unicodeEscape:]))
	if pair == utf8.RuneError {
		return unicodeEscape, utf8.RuneLen(utf8.RuneError)
	}
	return 2 * unicodeEscape, utf8.RuneLen(pair)
}

// escapedRune returns 0 unless raw starts with \uXXXX.
func escapedRune(raw string) rune {
	if len(raw) < unicodeEscape || raw[:2] != `\u` {
		return 0
	}
	code, _ := strconv.ParseInt(raw[2:unicodeEscape], 16, 32) // the parser has checked the digits
	return rune(code)
}
