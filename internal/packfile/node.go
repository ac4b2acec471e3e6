package packfile

import (
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

type kind int

const (
	null kind = iota
	text
	literal // a number or a boolean
	list
	mapping
)

func (k kind) String() string {
	return [...]string{"nothing", "text", "a single value", "a list", "a mapping"}[k]
}

// A Node is a value of the file, with aliases and merges resolved. As a field
// of settings, it takes any value.
type Node struct {
	// Position is the value's own or, for a list or mapping under a key, the key's.
	Position Position
	Key      At[string] // in a mapping

	kind     kind
	text     string // of a scalar, as written
	json     string // of a literal
	children []*Node
}

// Child returns the value under a key or at an index, or nil.
func (n *Node) Child(key string) *Node {
	for i, child := range n.children {
		name := child.Key.Value
		if n.kind == list {
			name = strconv.Itoa(i)
		}
		if name == key {
			return child
		}
	}
	return nil
}

// Text returns the value, if it is text.
func (n *Node) Text() (string, bool) { return n.text, n.kind == text }

// IsMapping reports whether the value has keys.
func (n *Node) IsMapping() bool { return n.kind == mapping }

// IsNull reports whether the value is null, or left out after its key.
func (n *Node) IsNull() bool { return n.kind == null }

func (n *Node) isScalar() bool { return n.kind == text || n.kind == literal }

// Locate follows a JSON pointer as far as it leads.
func (n *Node) Locate(pointer string) Position {
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	for step := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
		next := n.Child(unescape.Replace(step))
		if next == nil {
			break
		}
		n = next
	}
	return n.Position
}

// JSON writes the value as JSON.
func (n *Node) JSON() []byte { return n.appendJSON(nil) }

func (n *Node) appendJSON(out []byte) []byte {
	switch n.kind {
	case null:
		return append(out, "null"...)
	case text:
		return append(out, strictjson.Quote(n.text)...)
	case literal:
		return append(out, n.json...)
	case list:
		return n.appendChildren(out, '[', ']')
	default:
		return n.appendChildren(out, '{', '}')
	}
}

func (n *Node) appendChildren(out []byte, opener, closer byte) []byte {
	out = append(out, opener)
	for i, child := range n.children {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == mapping {
			out = append(out, strictjson.Quote(child.Key.Value)...)
			out = append(out, ':')
		}
		out = child.appendJSON(out)
	}
	return append(out, closer)
}

// addMember puts a value under a key. seen holds the lines of the keys so far.
func (f *File) addMember(parent *Node, seen map[string]int, key, value *Node) {
	if !key.isScalar() {
		f.Errorf(key.Position, "a key must be text, found %s", key.kind)
		return
	}
	if line, repeated := seen[key.text]; repeated {
		f.Errorf(key.Position, "the key %q is already on line %d; merge the two", key.text, line)
		return
	}
	seen[key.text] = key.Position.Line
	value.Key = At[string]{key.text, key.Position}
	if !value.isScalar() {
		value.Position = key.Position
	}
	parent.children = append(parent.children, value)
}
