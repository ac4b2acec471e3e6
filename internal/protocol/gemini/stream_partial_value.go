package gemini

import (
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
)

// A partialValue is JSON that is built path by path. The zero value is {}.
type partialValue struct {
	keys     []string // of members, in order
	members  map[string]*partialValue
	elements []*partialValue
	raw      string // a value that came whole, and is no string

	isText    bool
	text      []byte
	continues bool // the last piece of text announced another
	// Text that comes again unannounced is added to the earlier text by some
	// clients, and replaces it in others. These have text[latest:].
	latest int
}

func (v *partialValue) isScalar() bool { return v.raw != "" || v.isText }

func (v *partialValue) size() int { return len(v.raw) + len(v.text) }

// member returns nil if v is no object.
func (v *partialValue) member(key string) *partialValue {
	if v.isScalar() || v.elements != nil {
		return nil
	}
	if v.members == nil {
		v.members = map[string]*partialValue{}
	}
	if v.members[key] == nil {
		key = strings.Clone(key)
		v.keys = append(v.keys, key)
		v.members[key] = &partialValue{}
	}
	return v.members[key]
}

// element returns nil if v is no list, or would get a gap.
func (v *partialValue) element(index int) *partialValue {
	if v.isScalar() || v.members != nil || index > len(v.elements) {
		return nil
	}
	if index == len(v.elements) {
		v.elements = append(v.elements, &partialValue{})
	}
	return v.elements[index]
}

// set reports false if v already is something else.
func (v *partialValue) set(given wire.Value, continues bool) bool {
	isContainer := v.members != nil || v.elements != nil
	isOtherScalar := v.raw != "" && v.raw != given.Raw
	isOtherType := v.isText && !given.IsString()
	if isContainer || isOtherScalar || isOtherType {
		return false
	}
	if !given.IsString() {
		v.raw = strings.Clone(given.Raw)
		return true
	}
	if !v.continues && given.Raw != `""` {
		v.latest = len(v.text)
	}
	v.isText = true
	v.continues = continues
	v.text = append(v.text, given.Text()...)
	return true
}

// appendJSON writes the value as a client has it that adds to text or, with latest, replaces it.
func (v *partialValue) appendJSON(out []byte, latest bool) []byte {
	switch {
	case v.isText && latest:
		return strictjson.AppendQuote(out, string(v.text[v.latest:]))
	case v.isText:
		return strictjson.AppendQuote(out, string(v.text))
	case v.raw != "":
		return append(out, v.raw...)
	case v.elements != nil:
		return v.appendList(out, latest)
	default:
		return v.appendObject(out, latest)
	}
}

func (v *partialValue) appendList(out []byte, latest bool) []byte {
	out = append(out, '[')
	for i, element := range v.elements {
		if i > 0 {
			out = append(out, ',')
		}
		out = element.appendJSON(out, latest)
	}
	return append(out, ']')
}

func (v *partialValue) appendObject(out []byte, latest bool) []byte {
	out = append(out, '{')
	for i, key := range v.keys {
		if i > 0 {
			out = append(out, ',')
		}
		out = strictjson.AppendQuote(out, key)
		out = append(out, ':')
		out = v.members[key].appendJSON(out, latest)
	}
	return append(out, '}')
}
