package strictjson

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// unicodeEscape is the length of \uXXXX.
const unicodeEscape = 6

var shortEscapes = [256]rune{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// appendUnescaped decodes a string's content. Unlike the library it copies invalid
// UTF-8 as it is, so that offsets can be mapped back, and it checks nothing again.
func appendUnescaped(out []byte, raw string) []byte {
	for {
		plain := strings.IndexByte(raw, '\\')
		if plain < 0 {
			return append(out, raw...)
		}
		character, size := firstEscape(raw[plain:])
		out = utf8.AppendRune(append(out, raw[:plain]...), character)
		raw = raw[plain+size:]
	}
}

// firstEscape decodes the escape that raw starts with. A lone surrogate is U+FFFD.
func firstEscape(raw string) (character rune, size int) {
	if raw[1] != 'u' {
		return shortEscapes[raw[1]], 2
	}
	first := escapedUnit(raw)
	if !utf16.IsSurrogate(first) {
		return first, unicodeEscape
	}
	pair := utf16.DecodeRune(first, escapedUnit(raw[unicodeEscape:]))
	if pair == utf8.RuneError {
		return pair, unicodeEscape
	}
	return pair, 2 * unicodeEscape
}

// escapedUnit returns 0 unless raw starts with \uXXXX.
func escapedUnit(raw string) rune {
	if !strings.HasPrefix(raw, `\u`) {
		return 0
	}
	unit, _ := strconv.ParseUint(raw[2:unicodeEscape], 16, 16) // the parser has checked the digits
	return rune(unit)
}

// Offsets finds where the bytes of a [Place]'s text were written. It only moves forward.
type Offsets struct {
	raw              string
	written, decoded int
}

// Offsets starts at the place's first byte.
func (p *Place) Offsets() Offsets { return Offsets{raw: p.raw[:p.End], written: p.Start} }

// Seek returns the offset in the JSON for one in [Place.Text].
func (o *Offsets) Seek(decoded int) int {
	for o.decoded < decoded && o.written < len(o.raw) {
		if o.raw[o.written] != '\\' {
			o.written++
			o.decoded++
			continue
		}
		character, size := firstEscape(o.raw[o.written:])
		o.written += size
		o.decoded += utf8.RuneLen(character)
	}
	return o.written
}
