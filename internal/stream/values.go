package stream

import "bytes"

// values is JSON with no framing of its own: one object, one to a line, or an
// array of them. Each object or string is a frame, and so is what lies between.
type values struct {
	isArray  bool
	scanned  int
	depth    int
	inString bool
}

func (v *values) cut(data []byte, last bool) (int, Event, error) {
	if data[0] != '{' && data[0] != '"' {
		if size := bytes.IndexAny(data, `{"`); size > 0 {
			return size, Event{}, nil
		}
		return len(data), Event{}, nil
	}
	size := v.valueSize(data)
	if size == 0 && !last {
		return 0, Event{}, nil
	}
	*v = (values{isArray: v.isArray})
	if size == 0 {
		size = len(data)
	}
	return size, Event{Data: string(data[:size])}, nil
}

// valueSize only finds the end. The event's reader checks the grammar.
func (v *values) valueSize(data []byte) int {
	for ; v.scanned < len(data); v.scanned++ {
		switch c := data[v.scanned]; {
		case c == '"':
			v.inString = !v.inString
		case v.inString && c == '\\':
			v.scanned++
		case v.inString:
		case c == '{':
			v.depth++
		case c == '}':
			v.depth--
		}
		if v.depth == 0 && !v.inString {
			return v.scanned + 1
		}
	}
	return 0
}

func (*values) rewrite(_ []byte, data string) []byte { return []byte(data) }

func (v *values) encode(after trail, events []Event, _ bool) (out []byte) {
	if !v.isArray || after.lastVisible == ']' {
		if after.last != 0 && after.last != '\n' {
			out = append(out, '\n')
		}
		for _, event := range events {
			out = append(out, event.Data+"\n"...)
		}
		return out
	}
	if after.lastVisible == 0 {
		out = append(out, '[')
		after.lastVisible = '['
	}
	for i, event := range events {
		if i > 0 || (after.lastVisible != '[' && after.lastVisible != ',') {
			out = append(out, ',')
		}
		out = append(out, event.Data...)
	}
	return append(out, ']')
}
