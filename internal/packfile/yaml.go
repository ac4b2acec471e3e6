package packfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"toolgate.example/toolgate/internal/strictjson"
)

// maxAliased bounds what aliases expand to, which can be exponential.
const maxAliased = 1 << 20

func (f *File) parse(data []byte) *Node {
	top := Position{f.Path, 1, 1}
	data, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	if err != nil {
		f.Errorf(top, "save the file as UTF-8: %v", err)
		return nil
	}
	// YAML's parser refuses some JSON, such as an emoji written as two escapes.
	if value, err := strictjson.Parse(data); err == nil {
		return (&jsonReader{file: f, data: data, at: top}).node(value)
	}

	var root *Node
	reader := yamlReader{file: f}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			f.syntaxError(data, err)
			return nil
		}
		switch next := reader.node(document.Content[0], 0, false); {
		case reader.exploded:
			f.Errorf(top, "the file nests too deep, or its aliases expand to over %d values", maxAliased)
			return nil
		case next.kind == null:
		case root != nil:
			f.Errorf(next.Position, "this is a second YAML document; give it a file of its own")
		default:
			root = next
		}
	}
	if f.Empty = root == nil; f.Empty {
		f.Errorf(top, "the file is empty")
	}
	return root
}

func (f *File) syntaxError(data []byte, err error) {
	at, message := Position{f.Path, 1, 1}, err.Error()
	if cause, ok := errors.AsType[*yaml.LoadError](err); ok {
		at.Line, at.Column, message = cause.Mark.Line, max(cause.Mark.Column, 1), cause.Message
		if cause.Mark.Line == 0 { // the bytes are not text, and only their offset is known
			at.Line = 1 + bytes.Count(data[:min(cause.Mark.Index, len(data))], []byte("\n"))
			message += "; save the file as UTF-8"
		}
		if lines := bytes.Split(data, []byte("\n")); at.Line <= len(lines) {
			message += syntaxHint(lines[at.Line-1], data)
		}
	}
	f.Errorf(at, "not valid YAML: %s", message)
}

func syntaxHint(line, file []byte) string {
	switch indent := len(line) - len(bytes.TrimLeft(line, " \t")); {
	case bytes.ContainsRune(line[:indent], '\t'):
		return "; indent with spaces, not tabs"
	case bytes.Contains(line, []byte(" *")) || bytes.Contains(line, []byte("[*")):
		return `; a value that starts with * needs quotes`
	case bytes.HasPrefix(line, []byte("```")):
		return "; remove the Markdown fence"
	case bytes.ContainsRune(file, '\u00A0'):
		return "; the file has non-breaking spaces, so replace them with plain ones"
	default:
		return ""
	}
}

type yamlReader struct {
	file     *File
	aliased  int
	exploded bool
}

func (r *yamlReader) node(source *yaml.Node, depth int, aliased bool) *Node {
	node := &Node{Position: Position{r.file.Path, source.Line, source.Column}}
	if aliased {
		r.aliased++
	}
	if r.exploded = r.exploded || r.aliased > maxAliased || depth > strictjson.MaxDepth; r.exploded {
		return node
	}
	switch source.Kind {
	case yaml.AliasNode:
		return r.node(source.Alias, depth+1, true)
	case yaml.SequenceNode:
		node.kind = list
		for _, item := range source.Content {
			node.children = append(node.children, r.node(item, depth+1, aliased))
		}
	case yaml.MappingNode:
		r.mapping(node, source, depth, aliased)
	default:
		r.scalar(node, source)
	}
	return node
}

func (r *yamlReader) mapping(node *Node, source *yaml.Node, depth int, aliased bool) {
	node.kind = mapping
	seen := map[string]int{}
	var merged []*Node
	for i := 0; i < len(source.Content); i += 2 {
		value := r.node(source.Content[i+1], depth+1, aliased)
		switch {
		case source.Content[i].ShortTag() != "!!merge":
			r.file.addMember(node, seen, r.node(source.Content[i], depth+1, aliased), value)
		case value.kind == list:
			merged = append(merged, value.children...)
		default:
			merged = append(merged, value)
		}
	}
	for _, base := range merged {
		if base.kind != mapping {
			r.file.Errorf(base.Position, "<< takes a mapping, found %s", base.kind)
			continue
		}
		for _, member := range base.children {
			if _, overridden := seen[member.Key.Value]; !overridden {
				seen[member.Key.Value] = member.Key.Position.Line
				node.children = append(node.children, member)
			}
		}
	}
}

func (r *yamlReader) scalar(node *Node, source *yaml.Node) {
	node.kind, node.text = text, source.Value
	switch tag := source.ShortTag(); tag {
	case "!!str", "!!timestamp", "!!merge":
	case "!!null":
		node.kind = null
	case "!!bool", "!!int", "!!float":
		var decoded strictjson.Tree
		if json.Valid([]byte(source.Value)) { // as written, so that long numbers stay exact
			node.kind, node.json = literal, source.Value
		} else if source.Decode(&decoded) == nil {
			if encoded, err := json.Marshal(decoded); err == nil {
				node.kind, node.json = literal, string(encoded)
			}
		}
	default:
		r.file.Errorf(node.Position, "the tag %s is not supported; a value that starts with ! needs quotes", tag)
	}
}
