package shell

import (
	"strconv"
	"strings"
)

// unescape drops continuations, and each backslash before one of the special characters.
func unescape(text, special string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if strings.HasPrefix(text[i:], "\\\n") {
			i++
			continue
		}
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(special, text[i+1]) >= 0 {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

// decodeEscapes reads the escapes of $'…'.
func decodeEscapes(text string) string {
	var decoded strings.Builder
	for {
		before, after, _ := strings.Cut(text, `\`)
		if after == "" {
			decoded.WriteString(text)
			break
		}
		value, size := decodeEscape(after)
		decoded.WriteString(before)
		decoded.WriteString(value)
		text = after[size:]
	}
	return decoded.String()
}

// decodeEscape gives the meaning and the length of what follows a backslash.
func decodeEscape(text string) (string, int) {
	const letters, meanings = "abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?"
	if i := strings.IndexByte(letters, text[0]); i >= 0 {
		return meanings[i : i+1], 1
	}
	if strings.HasPrefix(text, "x{") {
		return Unknown, len(text)
	}
	if text[0] == 'c' && len(text) > 1 {
		return string([]byte{text[1] & 0x1f}), 2
	}
	if value, size := leadingNumber(text, 8, 3); size > 0 {
		return string([]byte{byte(value)}), size
	}
	digits := map[byte]int{'x': 2, 'u': 4, 'U': 8}[text[0]]
	value, size := leadingNumber(text[1:], 16, digits)
	switch {
	case size == 0:
		return `\`, 0
	case text[0] == 'x':
		return string([]byte{byte(value)}), 1 + size
	}
	return string(rune(value)), 1 + size
}

func leadingNumber(text string, base, maxDigits int) (uint64, int) {
	for size := min(maxDigits, len(text)); size > 0; size-- {
		if value, err := strconv.ParseUint(text[:size], base, 32); err == nil {
			return value, size
		}
	}
	return 0, 0
}
