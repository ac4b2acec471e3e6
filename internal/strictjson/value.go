package strictjson

import (
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A Value is a part of a text that [Parse] or [ParseLenient] has passed. The zero Value stands
// for one that is absent, and every method accepts it.
type Value struct {
	Raw     string // as it was written
	outline *outline
	index   int32
}

func (v Value) opensWith(c byte) bool { return v.Raw != "" && v.Raw[0] == c }

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v.opensWith('{') }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v.opensWith('[') }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v.opensWith('"') }

// Present reports whether v is neither absent nor null.
func (v Value) Present() bool { return v.Raw != "" && v.Raw[0] != 'n' }

// Text returns a string's content, and "" for any other value.
func (v Value) Text() string {
	if !v.IsString() {
		return ""
	}
	return unquote(v.Raw)
}

// unquote decodes a JSON string.
func unquote(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	// The only errors left are a lone surrogate and invalid UTF-8, which have become U+FFFD.
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted)
	return string(text)
}

// Members yields an object's keys and values in order, repeated keys too.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.IsObject() {
			v.children(yield)
		}
	}
}

// Elements yields an array's values.
func (v Value) Elements() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if !v.IsArray() {
			return
		}
		index := -1
		v.children(func(_ string, element Value) bool {
			index++
			return yield(index, element)
		})
	}
}

// children yields an object's members, or an array's elements with empty keys.
func (v Value) children(yield func(string, Value) bool) {
	isObject := v.IsObject()
	name := ""
	if o := v.outline; o != nil {
		end := o.nodes[v.index].next
		for i := v.index + 1; i < end; i = o.nodes[i].next {
			if isObject {
				name = o.key(&o.nodes[i])
			}
			if !yield(name, o.at(i)) {
				return
			}
		}
		return
	}
	v.scanChildren(func(child node) bool {
		if isObject {
			name = unquote(v.Raw[child.keyStart:child.keyEnd])
		}
		return yield(name, Value{Raw: v.Raw[child.start:child.end]})
	})
}

// scanChildren finds the members or elements of a value that the outline does not cover.
func (v Value) scanChildren(yield func(node) bool) {
	s := scanner{data: bytesOf(v.Raw), isLenient: true}
	i := s.skipSpace(1)
	for s.peek(i) != '}' && s.peek(i) != ']' {
		var child node
		if v.IsObject() {
			i = s.key(i, &child)
		}
		end := s.value(i, 0, noNode)
		if end == failed {
			return
		}
		child.start = int32(i)
		child.end = int32(end)
		if !yield(child) {
			return
		}
		i = s.skipSpace(end)
		if s.peek(i) == ',' {
			i = s.skipSpace(i + 1)
		}
	}
}

// Objects yields whatever a lenient server might take for the objects of a
// list, with their index in it: v itself if it is one, else the objects in
// the array, however many more arrays they are wrapped in.
func (v Value) Objects() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if v.IsObject() {
			yield(0, v)
			return
		}
		for i, element := range v.Elements() {
			wantsMore := true
			if element.IsObject() {
				wantsMore = yield(i, element)
			} else if element.IsArray() {
				wantsMore = element.flatten(func(object Value) bool { return yield(i, object) })
			}
			if !wantsMore {
				return
			}
		}
	}
}

// flatten yields the objects in nested arrays, and reports whether yield wants
// more. It takes one pass, where recursion would take one for each level.
func (v Value) flatten(yield func(Value) bool) bool {
	s := scanner{data: bytesOf(v.Raw), isLenient: true}
	for i := 0; i < len(v.Raw); i++ {
		c := v.Raw[i]
		if c != '"' && c != '{' {
			continue
		}
		end := s.value(i, 0, noNode)
		if c == '{' && !yield(Value{Raw: v.Raw[i:end]}) {
			return false
		}
		i = end - 1
	}
	return true
}
