package learn

import (
	"fmt"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/tool"
)

// Old is what an existing pack says about tools. The zero Old says nothing.
type Old struct {
	path             string
	declared, denied glob.Table[struct{}]
	schemas, results map[string]tree
	pins             map[string]string
	items            map[tool.Kind]*oldItems
	flow             oldFlow
}

// ReadOld reads a pack, which must be valid.
func ReadOld(path string) (*Old, error) {
	if _, err := pack.Load(path); err != nil {
		return nil, err
	}
	file, err := packfile.Open(path)
	if err != nil {
		return nil, fmt.Errorf("--pack takes one file: %w", err)
	}
	root, err := decode(string(file.Root.JSON()))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	old := &Old{path: path, pins: map[string]string{}, flow: readOldFlow(root)}
	for _, entry := range at[[]tree](root, "policy", "tool-validation", "declared_tools") {
		old.declared.Add(rules.Unescape(textOrMember(entry, "name")), struct{}{})
	}
	for _, entry := range at[[]tree](root, "policy", "tool-validation", "denied_tools") {
		old.denied.Add(rules.Unescape(textOrMember(entry, "name")), struct{}{})
	}
	for name, entry := range at[object](root, "policy", "tool-listing", "pins") {
		old.pins[name] = strings.ToLower(textOrMember(entry, "pin"))
	}
	old.items = map[tool.Kind]*oldItems{
		tool.KindResource: readOldItems(root, tool.KindResource, "uri"),
		tool.KindPrompt:   readOldItems(root, tool.KindPrompt, "name"),
	}
	old.schemas = heldSchemas(file, at[object](root, "policy", "tool-validation", "schemas"))
	old.results = heldSchemas(file, at[object](root, "policy", "result-validation", "schemas"))
	return old, nil
}

// at follows keys into a value. It returns the zero T if they lead to no T.
func at[T any](value tree, keys ...string) T {
	for _, key := range keys {
		members, _ := value.(object)
		value = members[key]
	}
	found, _ := value.(T)
	return found
}

// textOrMember reads an entry that is text, or a mapping with that text under key.
func textOrMember(entry tree, key string) string { return at[string](entry) + at[string](entry, key) }

// heldSchemas brings a pack's schemas into the form of learned ones.
func heldSchemas(file *packfile.File, written object) map[string]tree {
	held := map[string]tree{}
	for name, schema := range written {
		text := compact(schema)
		if target := at[string](schema, "$ref"); target != "" && !strings.Contains(target, "#") {
			if beside, err := file.JSONBeside(target); err == nil {
				text = string(beside)
			}
		}
		read, _ := readSchema(text) // it has loaded, and fails here only if it refers to a file
		held[name] = read.schema
	}
	return held
}

// declares follows the pack's rule that a * reaches a reserved name only after its prefix.
func (o *Old) declares(name string) bool {
	for pattern := range o.declared.Matching(name) {
		if strings.HasPrefix(pattern.Prefix(), tool.ReservedPrefix(name)) {
			return true
		}
	}
	return false
}

// areAllIn reports whether each shape is the held schema, or one of its variants.
func (s shapes) areAllIn(held tree) bool {
	for written := range s {
		if written != "" && !isIn(written, held) {
			return false
		}
	}
	return true
}

func isIn(written string, held tree) bool {
	read, _ := readSchema(written) // one that does not compile equals none that is held
	text := compact(read.schema)
	if text == compact(held) {
		return true
	}
	for i, variant := range at[[]tree](held, "anyOf") {
		moved, _ := decode(text) // a copy, since moveUnder changes it
		moveUnder(moved, i)
		if compact(moved) == compact(variant) {
			return true
		}
	}
	return false
}
