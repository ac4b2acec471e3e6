package mcp

import (
	"strings"
	"unicode/utf8"
	"unsafe"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
)

const (
	// keptDepth is far below every key that is read in a server's message.
	keptDepth = 32
	// oddByte stands in for a byte that a JSON string may not hold.
	oddByte = 0x7F
)

// A source is the text of an event, and a stand-in of the same length that is
// strict JSON. The stand-in is what is walked, and a value's place in it gives
// the value as the server wrote it.
type source struct{ sent, standIn string }

// newLenientSource replaces what real servers send and their clients take: NaN
// and Infinity, invalid UTF-8 or control characters in strings, and any depth.
// None of these moves the bounds of a value, so every parser that accepts the
// text finds the same keys in it. It reports false where parsers could disagree.
func newLenientSource(text string) (source, bool) {
	standIn := []byte(text)
	depth := 0
	for i := 0; i < len(text); {
		size := 1
		switch text[i] {
		case '"':
			size = mendString(standIn[i:])
		case 'N', 'I':
			size = mendNumber(standIn[i:])
		case '\'', '/', '#', '\\': // other quotes, and comments
			size = 0
		case '}', ']':
			depth--
		}
		if size == 0 {
			return source{}, false
		}
		if depth > keptDepth {
			fill(standIn[i:i+size], ' ')
		}
		if text[i] == '{' || text[i] == '[' {
			depth++
		}
		i += size
	}
	return source{sent: text, standIn: string(standIn)}, true
}

// mendString replaces the odd bytes of the string that text opens with, and
// returns its size, or 0 if it has no end.
func mendString(text []byte) int {
	isEscaped := false
	for i := 1; i < len(text); {
		c, size := utf8.DecodeRune(text[i:])
		if c == '"' && !isEscaped {
			return i + 1
		}
		isInvalid := c == utf8.RuneError && size == 1
		if c < ' ' || isInvalid {
			text[i] = oddByte
		}
		isEscaped = c == '\\' && !isEscaped
		i += size
	}
	return 0
}

// mendNumber replaces the NaN or Infinity that text opens with, and returns its size, or 0.
func mendNumber(text []byte) int {
	for _, word := range [...]string{"NaN", "Infinity"} {
		if string(text[:min(len(word), len(text))]) == word {
			fill(text[:len(word)], '9')
			return len(word)
		}
	}
	return 0
}

func fill(text []byte, with byte) {
	for i := range text {
		text[i] = with
	}
}

func (s source) isLenient() bool { return s.standIn != "" }

// original returns a value of the stand-in as it was sent.
func (s source) original(value wire.Value) string {
	if !s.isLenient() || value.Raw == "" {
		return value.Raw
	}
	// A Value's text is a slice of what was parsed.
	start := addressOf(value.Raw) - addressOf(s.standIn)
	return s.sent[start:][:len(value.Raw)]
}

// text returns the content of a string as it was sent, and "" for any other value.
func (s source) text(value wire.Value) string {
	return wire.Value{Raw: s.original(value)}.Text()
}

func addressOf(text string) uintptr {
	return uintptr(unsafe.Pointer(unsafe.StringData(text))) //nolint:gosec // it is only subtracted
}

// withoutOddBytes drops invalid UTF-8 and control characters, as the most forgiving decoder does.
func withoutOddBytes(text string) string {
	return strings.Map(func(c rune) rune {
		if c < ' ' || c == oddByte || c == utf8.RuneError {
			return -1
		}
		return c
	}, text)
}

// readings returns each member of the objects that some client could take for key.
func readings(key string, objects ...wire.Value) []wire.Value {
	var found []wire.Value
	for _, object := range objects {
		for name, member := range object.Members() {
			if member.Present() && strictjson.SameKey(withoutOddBytes(name), key) {
				found = append(found, member)
			}
		}
	}
	return found
}

// maySpell reports whether text, which is no JSON, could hold a word for some parser.
func maySpell(text, word string) bool {
	return strings.Contains(text, `\`) || strings.Contains(strictjson.Fold(withoutOddBytes(text)), word)
}
