package strictjson

import "math"

// The outline notes where the shallow values are, so that finding the tools
// does not mean scanning a long history again. It is only a short cut: below
// its depth, or when it is full, a second scan finds the same values.
const (
	outlineDepth = 5 // down to messages[].content[].type
	maxNodes     = 1 << 17
	noNode       = -1
)

// An outline is the index of a text that the scanner builds.
type outline struct {
	text  string
	nodes []node // in the order of the text, each followed by its descendants
}

// A node is the offsets of one value, and of its key if it has one.
type node struct {
	keyStart, keyEnd int32 // with the quotes
	start, end       int32
	next             int32  // the first node that is not a descendant
	plainKey         bool   // ASCII with no escapes
	keys             uint64 // the keyBit of each member, since most keys that are asked for are absent
}

// lowerCaseBit turns an ASCII letter to lower case.
const lowerCaseBit = 0x20

// keyBit is the same for two ASCII keys that differ only in case.
func keyBit(key string) uint64 {
	if key == "" {
		return 1
	}
	hash := uint(len(key))*11 + uint(key[0]|lowerCaseBit)
	return 1 << (hash % 64)
}

// add appends a member or an element of the node at parent.
func (o *outline) add(parent int, child node) int {
	if child.plainKey {
		o.nodes[parent].keys |= keyBit(o.text[child.keyStart+1 : child.keyEnd-1])
	} else {
		o.nodes[parent].keys = math.MaxUint64
	}
	o.nodes = append(o.nodes, child)
	return len(o.nodes) - 1
}

// close records where a value lies, once its descendants are added.
func (o *outline) close(index, start, end int) {
	n := &o.nodes[index]
	n.start = int32(start)
	n.end = int32(end)
	n.next = int32(len(o.nodes))
}

// at returns a node's value. It carries the outline only if its children are in it.
func (o *outline) at(index int32) Value {
	n := &o.nodes[index]
	value := Value{Raw: o.text[n.start:n.end]}
	if n.next > index+1 {
		value.outline = o
		value.index = index
	}
	return value
}

func (o *outline) key(n *node) string {
	if n.plainKey {
		return o.text[n.keyStart+1 : n.keyEnd-1]
	}
	return unquote(o.text[n.keyStart:n.keyEnd])
}

// Indexed returns v ready for many calls of [Value.Get]: an object that the
// outline does not cover is scanned once here, and not once for each key.
func (v Value) Indexed() Value {
	if v.outline != nil || !v.IsObject() {
		return v
	}
	o := &outline{text: v.Raw, nodes: make([]node, 1, 8)}
	v.scanChildren(func(member node) bool {
		index := o.add(0, member)
		o.close(index, int(member.start), int(member.end))
		return true
	})
	o.close(0, 0, len(v.Raw))
	return o.at(0)
}
