package stream

import (
	"bytes"
	"encoding/json"
	"strings"

	"toolgate.example/toolgate/internal/tool"
)

// maxWord is longer than any key or type that marks a call, with each letter escaped.
const maxWord = 512

// bulk is JSON that should be data alone, and may be of any size. It leaves as
// it comes, and is cut off at the first key or type that could mark a call.
type bulk struct {
	values           // for inString, and to encode an error
	escaped   bool   // by the byte before
	word      []byte // the last string, up to maxWord
	afterType bool   // the last key ends in "type"
}

func (b *bulk) cut(data []byte, _ bool) (int, Event, error) {
	for _, c := range data {
		if !b.step(c) {
			return 0, Event{}, tool.Unreadable("it is too large to judge, or should be embeddings or images, and may hold a call")
		}
	}
	return len(data), Event{}, nil
}

// step reports false where a call may begin, or where the strings cannot be told apart.
func (b *bulk) step(c byte) bool {
	switch {
	case b.inString:
		return b.stepInString(c)
	case c == '"':
		b.inString = true
		b.word = append(b.word[:0], c)
	case c == ':':
		key := strings.ToLower(b.text())
		b.afterType = strings.HasSuffix(key, "type")
		b.word = b.word[:0]
		return !MayHoldCall(key)
	}
	return true
}

func (b *bulk) stepInString(c byte) bool {
	if c < ' ' {
		return false
	}
	if len(b.word) < maxWord {
		b.word = append(b.word, c)
	}
	b.inString = b.escaped || c != '"'
	b.escaped = !b.escaped && c == '\\'
	endsType := !b.inString && b.afterType
	return !endsType || !MayHoldCall(b.text())
}

// text is the last string, decoded, without invalid UTF-8. It is empty for a string that is too long to be a word.
func (b *bulk) text() string {
	var word string
	_ = json.Unmarshal(bytes.ToValidUTF8(b.word, nil), &word)
	return word
}
