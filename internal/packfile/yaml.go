package packfile

import (
	"encoding/json"

	"go.yaml.in/yaml/v4"

	"toolgate.example/toolgate/internal/strictjson"
)

// maxAliased bounds the values that aliases expand to, which can be exponential.
// Long text counts for several, so that it cannot outgrow a file.
const (
	maxAliased    = 1 << 20
	bytesPerValue = maxFileSize / maxAliased
)

// A yamlReader turns the YAML parser's nodes into ours, resolving aliases and merges.
type yamlReader struct {
	file      *File
	aliased   int // values that were reached through an alias
	pastLimit bool
}

func (r *yamlReader) node(source *yaml.Node, depth int, aliased bool) *Node {
	node := &Node{Position: Position{r.file.Path, source.Line, source.Column}}
	if aliased {
		r.aliased += 1 + len(source.Value)/bytesPerValue
	}
	if r.isPastLimit(node.Position, depth) {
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

// isPastLimit reports the first excess, after which nothing more is read.
func (r *yamlReader) isPastLimit(at Position, depth int) bool {
	switch {
	case r.pastLimit:
		return true
	case r.aliased > maxAliased:
		r.file.Errorf(at, "the file's aliases expand to over %d values or %d MiB; repeat less", maxAliased, maxFileSize>>20)
	case depth > strictjson.MaxDepth:
		r.file.Errorf(at, "the file nests too deep, over %d levels", strictjson.MaxDepth)
	default:
		return false
	}
	r.pastLimit = true
	return true
}

func (r *yamlReader) mapping(node *Node, source *yaml.Node, depth int, aliased bool) {
	node.kind = mapping
	seen := map[string]int{}
	var merged []*Node
	for i := 0; i < len(source.Content); i += 2 {
		key := r.node(source.Content[i], depth+1, aliased)
		value := r.node(source.Content[i+1], depth+1, aliased)
		switch {
		case r.pastLimit:
			return
		case source.Content[i].ShortTag() != "!!merge":
			r.file.addMember(node, seen, key, value)
		case value.kind == list:
			merged = append(merged, value.children...)
		default:
			merged = append(merged, value)
		}
	}
	r.merge(node, seen, merged)
}

// merge adds the members of the mappings under "<<" whose keys are not yet in node.
func (r *yamlReader) merge(node *Node, seen map[string]int, bases []*Node) {
	for _, base := range bases {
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
	node.kind = text
	node.text = source.Value
	switch tag := source.ShortTag(); tag {
	case "!!str", "!!timestamp", "!!merge":
	case "!!null":
		node.kind = null
	case "!!bool", "!!int", "!!float":
		node.json = literalJSON(source)
		if node.json != "" {
			node.kind = literal
		}
	default:
		r.file.Errorf(node.Position, "the tag %s is not supported; a value that starts with ! needs quotes", tag)
	}
}

// literalJSON spells a number or a boolean as JSON. It returns "" for one that JSON lacks, such as .inf.
func literalJSON(source *yaml.Node) string {
	if json.Valid([]byte(source.Value)) {
		return source.Value // as written, so that long numbers stay exact
	}
	var decoded strictjson.Tree
	if err := source.Decode(&decoded); err != nil {
		return ""
	}
	encoded, err := json.Marshal(decoded)
	if err != nil {
		return ""
	}
	return string(encoded)
}
