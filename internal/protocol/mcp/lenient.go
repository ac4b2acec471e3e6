package mcp

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
)

// checkedDepth is far below every key that is read in a server's message.
const checkedDepth = 32

// isLenientJSON reports whether text is JSON but for what real servers send and
// their clients take: NaN and Infinity, invalid UTF-8 or control characters in
// strings, and any depth. None of these moves the bounds of a value, so every
// parser that accepts the text finds the same keys in it.
func isLenientJSON(text string) bool {
	var strict strings.Builder
	depth := 0
	for text != "" {
		token, size := nextToken(text)
		if size == 0 {
			return false
		}
		text = text[size:]
		switch token {
		case "{", "[":
			depth++
			if depth == checkedDepth+1 {
				strict.WriteString("null")
			}
		case "}", "]":
			depth--
			if depth == checkedDepth {
				continue
			}
		}
		if depth <= checkedDepth {
			strict.WriteString(token)
		}
	}
	return json.Valid([]byte(strict.String()))
}

// nextToken returns a strict stand-in for the start of text, and how many bytes
// it stands for. That is 0 where parsers could disagree on what follows.
func nextToken(text string) (token string, size int) {
	for _, word := range [...]string{"NaN", "Infinity", "-Infinity"} {
		if strings.HasPrefix(text, word) {
			return "null", len(word)
		}
	}
	switch text[0] {
	case '"':
		size = stringSize(text)
		return withoutOddBytes(text[:size]), size
	case '\'', '/', '#', '\\': // other quotes, and comments
		return "", 0
	default:
		return text[:1], 1
	}
}

// stringSize is that of the string that text opens with, or 0 if it has no end.
func stringSize(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return 0
}

// withoutOddBytes drops invalid UTF-8 and control characters, as the most
// forgiving decoder does. After a backslash, it leaves a broken escape.
func withoutOddBytes(text string) string {
	previous := rune(0)
	return strings.Map(func(c rune) rune {
		isEscaped := previous == '\\'
		previous = c
		if isEscaped && c == '\\' {
			previous = 0
		}
		switch {
		case c >= ' ' && c != utf8.RuneError:
			return c
		case isEscaped:
			return '?'
		default:
			return -1
		}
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
