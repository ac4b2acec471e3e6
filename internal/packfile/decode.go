package packfile

import (
	"reflect"
	"slices"
	"strings"
)

// A field is what the tags of a struct's field say.
type field struct {
	key   string // `key:"name"`
	enum  string // `enum:"a,b"`
	about string // `about:"…"`, for editors
	index []int

	// The words of the tag `is`.
	required bool
	short    bool // a single value in place of the struct stands for this field
	lone     bool // a list that may be written as its only entry
}

// entryOf starts the key of a list's entry, which has none of its own.
const entryOf = "an entry of "

func fieldsOf(settings reflect.Type) []field {
	var fields []field
	for _, f := range reflect.VisibleFields(settings) {
		key := f.Tag.Get("key")
		if key == "" {
			continue
		}
		is := f.Tag.Get("is")
		fields = append(fields, field{
			key:      key,
			enum:     f.Tag.Get("enum"),
			about:    f.Tag.Get("about"),
			index:    f.Index,
			required: strings.Contains(is, "required"),
			short:    strings.Contains(is, "short"),
			lone:     strings.Contains(is, "lone"),
		})
	}
	return fields
}

// Decode fills settings, a pointer to a struct with tagged fields, from node.
// A field named Position gets the node's own, and one named Written its keys.
func Decode[T any](f *File, node *Node, name string, settings *T) {
	f.decode(node, reflect.ValueOf(settings).Elem(), field{key: name})
}

// A selfDecoder is one of this package's types that settings may hold: [At], [Map] or [Node].
type selfDecoder interface {
	decode(f *File, node *Node, place field) bool
}

// decode fills target from node. It reports false, and records why, if the node has the wrong form.
func (f *File) decode(node *Node, target reflect.Value, place field) bool {
	if custom, ok := target.Addr().Interface().(selfDecoder); ok {
		return custom.decode(f, node, place)
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return f.decode(node, target.Elem(), place)
	case reflect.Struct:
		return f.decodeStruct(node, target, place)
	case reflect.Slice:
		return f.decodeList(node, target, place)
	default:
		return f.decodeScalar(node, target, place)
	}
}

func (f *File) decodeList(node *Node, target reflect.Value, place field) bool {
	if node.kind == text && place.lone {
		node = &Node{kind: list, children: []*Node{node}}
	}
	if !f.expect(node, list, place) {
		return false
	}
	for _, child := range node.children {
		item := reflect.New(target.Type().Elem()).Elem()
		if f.decode(child, item, field{key: entryOf + place.key}) {
			target.Set(reflect.Append(target, item))
		}
	}
	return true
}

// expect checks that a node is a list or a mapping. A key with nothing after it
// counts as an empty one, since that is left when every entry is commented out.
func (f *File) expect(node *Node, want kind, place field) bool {
	if node.kind != want && node.kind != null {
		f.Errorf(node.Position, "%s must be %s, found %s", place.key, want, node.kind)
		return false
	}
	return true
}

func (f *File) decodeStruct(node *Node, target reflect.Value, place field) bool {
	if position := target.FieldByName("Position"); position.IsValid() {
		position.Set(reflect.ValueOf(node.Position))
	}
	fields := fieldsOf(target.Type())
	short := slices.IndexFunc(fields, func(f field) bool { return f.short })
	if short >= 0 && node.kind != mapping {
		place.enum = fields[short].enum
		place.lone = fields[short].lone
		return f.decode(node, target.FieldByIndex(fields[short].index), place)
	}
	if !f.expect(node, mapping, place) {
		return false
	}
	suggested := f.decodeFields(node, target, fields)
	for _, field := range fields {
		// A misspelt key is one mistake, and is not also reported as missing.
		isMissing := node.Child(field.key) == nil && !suggested[field.key]
		if field.required && isMissing {
			f.Errorf(node.Position, "%s needs the key %q", place.key, field.key)
		}
	}
	return true
}

// decodeFields fills a struct's fields from a mapping. It returns the keys that it suggested for unknown ones.
func (f *File) decodeFields(node *Node, target reflect.Value, fields []field) map[string]bool {
	keys := make([]string, len(fields))
	for i := range fields {
		keys[i] = fields[i].key
	}
	suggested := map[string]bool{}
	written := target.FieldByName("Written")
	for _, child := range node.children {
		i := slices.Index(keys, child.Key.Value)
		if i < 0 {
			f.Unknown(child.Key, "key", keys)
			suggested[Closest(child.Key.Value, keys)] = true
			continue
		}
		f.decode(child, target.FieldByIndex(fields[i].index), fields[i])
		if written.IsValid() {
			written.Set(reflect.Append(written, reflect.ValueOf(child.Key)))
		}
	}
	return suggested
}
