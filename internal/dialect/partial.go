package dialect

import (
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// A partialValue is JSON that is built path by path. The zero value is {}.
type partialValue struct {
	keys     []string
	members  map[string]*partialValue
	elements []*partialValue
	raw      string
	isText   bool
	text     []byte
	// A string that comes again unannounced may be added to, or replaced: from
	// here is what a client that replaces it has.
	latest    int
	continues bool
}

func (v *partialValue) isScalar() bool { return v.raw != "" || v.isText }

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
func (v *partialValue) element(position int) *partialValue {
	if v.isScalar() || v.members != nil || position > len(v.elements) {
		return nil
	}
	if position == len(v.elements) {
		v.elements = append(v.elements, &partialValue{})
	}
	return v.elements[position]
}

// set reports false if v already is something else.
func (v *partialValue) set(given value, continues bool) bool {
	if v.members != nil || v.elements != nil || (v.raw != "" && v.raw != given.Raw) || (v.isText && !given.IsString()) {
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

func (v *partialValue) appendJSON(out []byte, latest bool) []byte {
	switch {
	case v.isText && latest:
		return append(out, strictjson.Quote(string(v.text[v.latest:]))...)
	case v.isText:
		return append(out, strictjson.Quote(string(v.text))...)
	case v.raw != "":
		return append(out, v.raw...)
	case v.elements != nil:
		separator := byte('[')
		for _, element := range v.elements {
			out = element.appendJSON(append(out, separator), latest)
			separator = ','
		}
		return append(out, ']')
	}
	out = append(out, '{')
	for i, key := range v.keys {
		if i > 0 {
			out = append(out, ',')
		}
		out = v.members[key].appendJSON(append(out, strictjson.Quote(key)+":"...), latest)
	}
	return append(out, '}')
}
