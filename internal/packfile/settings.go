package packfile

import "reflect"

// At is a value that remembers where it was written.
type At[T any] struct {
	Value    T
	Position Position
}

// IsSet reports whether the file gave a valid value.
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
