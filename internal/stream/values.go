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
		return gapSize(data), Event{}, nil
	}
	size := v.valueSize(data)
	if size == 0 && !last {
		return 0, Event{}, nil
	}
	*v = values{isArray: v.isArray}
	if size == 0 {
		size = len(data)
	}
	return size, Event{Data: string(data[:size])}, nil
}

// gapSize is the size of what comes before the next object or string.
func gapSize(data []byte) int {
	size := bytes.IndexAny(data, `{"`)
	if size < 0 {
		return len(data)
	}
	return size
}

// valueSize only finds the end. The event's reader checks the grammar.
func (v *values) valueSize(data []byte) int {
	for ; v.scanned < len(data); v.scanned++ {
		c := data[v.scanned]
		switch {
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

func (v *values) encode(after trail, events []Event, _ bool) []byte {
	if v.isArray && after.lastVisible != ']' {
		return closeArray(after, events)
	}
	var out []byte
	if after.last != 0 && after.last != '\n' {
		out = append(out, '\n')
	}
	for _, event := range events {
		out = append(out, event.Data+"\n"...)
	}
	return out
}

// closeArray writes events as the last elements of an array, of which any part may have left.
func closeArray(after trail, events []Event) []byte {
	var out []byte
	if after.lastVisible == 0 {
		out = append(out, '[')
	}
	needsComma := after.lastVisible != 0 && after.lastVisible != '[' && after.lastVisible != ','
	for _, event := range events {
		if needsComma {
			out = append(out, ',')
		}
		out = append(out, event.Data...)
		needsComma = true
	}
	return append(out, ']')
}
