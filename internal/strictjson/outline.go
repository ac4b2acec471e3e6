package strictjson

import "github.com/tidwall/gjson"

// The outline notes where the shallow values are, so that finding the tools
// does not mean scanning a long history again. It is only a short cut: below
// its depth, or when it is full, gjson finds the same values.
const (
	outlineDepth = 5 // down to messages[].content[].type
	maxNodes     = 1 << 17
	noNode       = -1
)

type outline struct {
	text  string
	nodes []node // in the order of the text, each followed by its descendants
}

type node struct {
	keyStart, keyEnd int32 // with the quotes
	start, end       int32
	next             int32 // the first node that is not a descendant
	plainKey         bool
}

func (o *outline) close(index, start, end int) {
	n := &o.nodes[index]
	n.start, n.end, n.next = int32(start), int32(end), int32(len(o.nodes))
}

func (o *outline) at(index int32) Value {
	n := &o.nodes[index]
	value := Value{Raw: o.text[n.start:n.end]}
	if n.next > index+1 {
		value.outline, value.index = o, index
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
	gjson.Parse(v.Raw).ForEach(func(key, value gjson.Result) bool {
		o.nodes = append(o.nodes, node{
			keyStart: int32(key.Index), keyEnd: int32(key.Index + len(key.Raw)), plainKey: isPlain(key.Raw),
		})
		o.close(len(o.nodes)-1, value.Index, value.Index+len(value.Raw))
		return true
	})
	o.close(0, 0, len(v.Raw))
	return o.at(0)
}

func isPlain(quoted string) bool {
	for i := range len(quoted) {
		if quoted[i] == '\\' || quoted[i] >= 0x80 {
			return false
		}
	}
	return true
}
