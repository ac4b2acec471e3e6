package packfile

import (
	"strings"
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

// skipSeparators moves to the start of the next key or value.
func (r *jsonReader) skipSeparators() {
	for strings.IndexByte(" \t\r\n,:]}", r.data[r.offset]) >= 0 {
		r.at.Column++
		if r.data[r.offset] == '\n' {
			r.at.Line++
			r.at.Column = 1
		}
		r.offset++
	}
}

// pass moves over the next token, which has that length, and returns where it starts.
func (r *jsonReader) pass(length int) Position {
	r.skipSeparators()
	start := r.at
	r.at.Column += utf8.RuneCount(r.data[r.offset : r.offset+length])
	r.offset += length
	return start
}

// key passes the string that comes next.
func (r *jsonReader) key(name string) *Node {
	r.skipSeparators()
	end := r.offset + 1
	for r.data[end] != '"' {
		if r.data[end] == '\\' {
			end++
		}
		end++
	}
	return &Node{Position: r.pass(end + 1 - r.offset), kind: text, text: name}
}

func (r *jsonReader) node(value strictjson.Value) *Node {
	switch {
	case value.IsObject():
		node := &Node{Position: r.pass(1), kind: mapping}
		seen := map[string]int{}
		for name, member := range value.Members() {
			key := r.key(name)
			r.file.addMember(node, seen, key, r.node(member))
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
