package admin

import (
	"bytes"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"
)

// maxTree is the size of the largest arguments that are laid out value by
// value. Larger ones are shown whole too, as their JSON.
const maxTree = 256 << 10

var plainKey = regexp.MustCompile(`^[\pL\pN_$@.-]+$`)

// A node is a JSON value, ready for a page.
type node struct {
	Key      string // in its object
	Kind     string // object, array, string, number, literal, or json for a whole text
	Text     string // a number's is as it was written
	Children []node
}

// PlainKey reports whether the key is clear without quotes.
func (n node) PlainKey() bool { return plainKey.MatchString(n.Key) }

// tree lays arguments out for a page.
func tree(arguments []byte) node {
	if len(arguments) == 0 {
		return node{Kind: "literal", Text: "none"}
	}
	if len(arguments) <= maxTree {
		// What has no single reading, such as a repeated key, fails here.
		if root, err := readNode(jsontext.NewDecoder(bytes.NewReader(arguments))); err == nil {
			return root
		}
	}
	return node{Kind: "json", Text: string(arguments)}
}

func readNode(decoder *jsontext.Decoder) (node, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return node{}, err
	}
	switch token.Kind() {
	case '{':
		return readChildren(decoder, node{Kind: "object"}, '}', "{ }")
	case '[':
		return readChildren(decoder, node{Kind: "array"}, ']', "[ ]")
	case '"':
		return node{Kind: "string", Text: token.String()}, nil
	case '0':
		return node{Kind: "number", Text: token.String()}, nil
	default:
		return node{Kind: "literal", Text: token.String()}, nil
	}
}

// readChildren reads up to the token end. If there are no children, the node is the text empty.
func readChildren(decoder *jsontext.Decoder, parent node, end jsontext.Kind, empty string) (node, error) {
	for decoder.PeekKind() != end {
		var key node
		var err error
		if parent.Kind == "object" {
			key, err = readNode(decoder)
			if err != nil {
				return node{}, err
			}
		}
		child, err := readNode(decoder)
		if err != nil {
			return node{}, err
		}
		child.Key = key.Text
		parent.Children = append(parent.Children, child)
	}
	if parent.Children == nil {
		parent = node{Kind: "literal", Text: empty}
	}
	_, err := decoder.ReadToken()
	return parent, err
}
