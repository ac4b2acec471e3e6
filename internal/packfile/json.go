package packfile

import (
	"bytes"
	"unicode/utf8"

	"toolgate.example/toolgate/internal/strictjson"
)

// A jsonReader walks a valid JSON text, and keeps its place in the file.
type jsonReader struct {
	file   *File
	data   []byte
	offset int
	at     Position
}

// pass moves over the separators before the next token, and then over length
// bytes of it. It returns where the token starts.
func (r *jsonReader) pass(length int) Position {
	for ; bytes.IndexByte([]byte(" \t\r\n,:]}"), r.data[r.offset]) >= 0; r.offset++ {
		r.at.Column++
		if r.data[r.offset] == '\n' {
			r.at.Line = r.at.Line + 1
			r.at.Column = 1
		}
	}
	start := r.at
	r.at.Column += utf8.RuneCount(r.data[r.offset : r.offset+length])
	r.offset += length
	return start
}

// key passes the string that comes next.
func (r *jsonReader) key(name string) *Node {
	r.pass(0)
	end := r.offset + 1
	for ; r.data[end] != '"'; end++ {
		if r.data[end] == '\\' {
			end++
		}
	}
	return &Node{Position: r.pass(end + 1 - r.offset), kind: text, text: name}
}

func (r *jsonReader) node(value strictjson.Value) *Node {
	switch {
	case value.IsObject():
		node := &Node{Position: r.pass(1), kind: mapping}
		seen := map[string]int{}
		for name, member := range value.Members() {
			r.file.addMember(node, seen, r.key(name), r.node(member))
		}
		return node
	case value.IsArray():
		node := &Node{Position: r.pass(1), kind: list}
		for _, element := range value.Elements() {
			node.children = append(node.children, r.node(element))
		}
		return node
	case value.IsString():
		return &Node{Position: r.pass(len(value.Raw)), kind: text, text: value.Text()}
	case value.Present():
		return &Node{Position: r.pass(len(value.Raw)), kind: literal, text: value.Raw, json: value.Raw}
	default:
		return &Node{Position: r.pass(len(value.Raw))}
	}
}
