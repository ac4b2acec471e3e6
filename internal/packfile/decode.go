package packfile

import (
	"reflect"
	"slices"
	"strings"
)

// At is a value that remembers where it was written.
type At[T any] struct {
	Value    T
	Position Position
}

// IsSet reports whether the file gave the value, and gave it well.
func (a At[T]) IsSet() bool { return a.Position.Line > 0 }

// Or returns the value, or fallback if it is not set.
func (a At[T]) Or(fallback T) T {
	if a.IsSet() {
		return a.Value
	}
	return fallback
}

// Values returns a list without its positions.
func Values[T any](list []At[T]) (values []T) {
	for _, entry := range list {
		values = append(values, entry.Value)
	}
	return values
}

func (a *At[T]) decode(f *File, node *Node, place field) bool {
	if f.decode(node, reflect.ValueOf(&a.Value).Elem(), place) {
		a.Position = node.Position
	}
	return a.IsSet()
}

// A Map is a mapping whose keys are the user's own, in their written order.
type Map[T any] []Member[T]

// A Member is one entry of a [Map].
type Member[T any] struct {
	Key   At[string]
	Value T
}

func (m *Map[T]) decode(f *File, node *Node, place field) bool {
	if !f.expect(node, mapping, place) {
		return false
	}
	for _, child := range node.children {
		member := Member[T]{Key: child.Key}
		if f.decode(child, reflect.ValueOf(&member.Value).Elem(), field{key: child.Key.Value}) {
			*m = append(*m, member)
		}
	}
	return true
}

func (n *Node) decode(_ *File, source *Node, _ field) bool {
	*n = *source
	return true
}

// A field is a struct field's tags: `key:"name"`, `enum:"a,b"`, `about` for editors, and
// `is`, which may hold "required", "short" for the one that a lone value stands
// for, and "lone" for a list that may be written as its only entry.
type field struct {
	key, enum, is, about string
	index                []int
}

// entryOf starts the key of a list's entry, which has none of its own.
const entryOf = "an entry of "

func fieldsOf(settings reflect.Type) []field {
	var fields []field
	for _, f := range reflect.VisibleFields(settings) {
		if key := f.Tag.Get("key"); key != "" {
			fields = append(fields, field{key, f.Tag.Get("enum"), f.Tag.Get("is"), f.Tag.Get("about"), f.Index})
		}
	}
	return fields
}

// Decode fills settings, a pointer to a struct with tagged fields, from node.
// A field named Position gets the node's own, and one named Written its keys.
func Decode[T any](f *File, node *Node, name string, settings *T) {
	f.decode(node, reflect.ValueOf(settings).Elem(), field{key: name})
}

func (f *File) decode(node *Node, target reflect.Value, place field) bool {
	if custom, ok := target.Addr().Interface().(interface {
		decode(*File, *Node, field) bool
	}); ok {
		return custom.decode(f, node, place)
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return f.decode(node, target.Elem(), place)
	case reflect.Struct:
		return f.decodeStruct(node, target, place)
	case reflect.Slice:
		if node.kind == text && strings.Contains(place.is, "lone") {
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
	default:
		return f.decodeScalar(node, target, place)
	}
}

// expect takes a key with nothing after it for an empty list or mapping, which
// is what is left when every entry is commented out.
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
	short := slices.IndexFunc(fields, func(f field) bool { return strings.Contains(f.is, "short") })
	if short >= 0 && node.kind != mapping {
		place.enum = fields[short].enum
		return f.decode(node, target.FieldByIndex(fields[short].index), place)
	}
	if !f.expect(node, mapping, place) {
		return false
	}
	keys := make([]string, len(fields))
	suggested := map[string]bool{}
	for i := range fields {
		keys[i] = fields[i].key
	}
	for _, child := range node.children {
		if i := slices.Index(keys, child.Key.Value); i >= 0 {
			f.decode(child, target.FieldByIndex(fields[i].index), fields[i])
			if written := target.FieldByName("Written"); written.IsValid() {
				written.Set(reflect.Append(written, reflect.ValueOf(child.Key)))
			}
		} else {
			f.Unknown(child.Key, "key", keys)
			suggested[Closest(child.Key.Value, keys)] = true
		}
	}
	for _, field := range fields {
		if strings.Contains(field.is, "required") && node.Child(field.key) == nil && !suggested[field.key] {
			f.Errorf(node.Position, "%s needs the key %q", place.key, field.key)
		}
	}
	return true
}
