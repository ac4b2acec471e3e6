package script

import (
	"fmt"
	"strings"
)

// stringify is JSON.stringify, for a value that is known throughout.
func (w *walk) stringify(v, indent value) value {
	width, isNumber := indent.(float64)
	_, isArray := indent.(*array) // map passes one, which is ignored
	if !isNumber && !isArray && !isNullish(indent) {
		return anything
	}
	return w.each(v, func(v value) value {
		out := jsonWriter{walk: w, indent: strings.Repeat(" ", max(0, min(10, int(width))))}
		if (width > 0 && width < 1) || !out.write(v, "\n") {
			return anything
		}
		return out.text.String()
	})
}

// A jsonWriter spells JSON as JavaScript does, which orders keys and escapes text in its own way.
type jsonWriter struct {
	walk   *walk
	indent string
	text   strings.Builder
}

// write reports whether the value is known. margin starts a line at the value's depth.
func (j *jsonWriter) write(v value, margin string) bool {
	defer j.walk.leave()
	if !j.walk.enter() || !j.walk.spendText(2*len(margin)) {
		return false
	}
	switch v := v.(type) {
	case string:
		return j.quote(v)
	case float64, bool, null:
		text, _ := textOf(v)
		j.text.WriteString(text)
		return true
	case *array:
		return !v.isSubset && j.container("[]", len(v.entries), margin, func(i int) bool { return j.write(v.entries[i], margin+j.indent) })
	case *object:
		keys := v.orderedKeys()
		return j.walk.spend(len(keys)) && j.container("{}", len(keys), margin, func(i int) bool {
			j.quote(keys[i])
			j.text.WriteString(": "[:1+min(1, len(j.indent))])
			return j.write(v.members[keys[i]], margin+j.indent)
		})
	default:
		return false
	}
}

func (j *jsonWriter) container(brackets string, length int, margin string, part func(int) bool) bool {
	j.text.WriteByte(brackets[0])
	for i := range length {
		if i > 0 {
			j.text.WriteByte(',')
		}
		if j.indent != "" {
			j.text.WriteString(margin + j.indent)
		}
		if !part(i) {
			return false
		}
	}
	if length > 0 && j.indent != "" {
		j.text.WriteString(margin)
	}
	j.text.WriteByte(brackets[1])
	return true
}

var shortEscapes = map[rune]string{'"': `\"`, '\\': `\\`, '\b': `\b`, '\f': `\f`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

func (j *jsonWriter) quote(text string) bool {
	if !j.walk.spendText(len(text)) {
		return false
	}
	j.text.WriteByte('"')
	for _, letter := range text {
		switch {
		case letter >= ' ' && letter != '"' && letter != '\\':
			j.text.WriteRune(letter)
		case shortEscapes[letter] != "":
			j.text.WriteString(shortEscapes[letter])
		default:
			fmt.Fprintf(&j.text, `\u%04x`, letter)
		}
	}
	j.text.WriteByte('"')
	return true
}
