package protocol

import (
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// A Definition is what an entry says about one of the caller's own functions.
type Definition = wire.Definition

// Definitions reads a tool's Entry, which may define several functions.
func Definitions(entry string) ([]Definition, error) { return grammar.Definitions(entry) }

// InputSchemas returns the JSON of each tool's schema, or "" where it has none.
func InputSchemas(tools []tool.Tool) []string {
	schemas := make([]string, len(tools))
	byName := map[string]string{}
	entry := ""
	for i := range tools {
		if tools[i].Entry != entry { // one entry may hold many tools
			entry = tools[i].Entry
			clear(byName)
			definitions, _ := Definitions(entry) // one that is ambiguous has no schema
			for _, definition := range definitions {
				byName[definition.Name] = definition.Input.Raw
			}
		}
		schemas[i] = byName[tools[i].Name]
	}
	return schemas
}

// Outline is as much of the entry of a vendor's tool as says who runs it. The
// rest may hold keys, and is not to be recorded. Other tools have no outline.
func Outline(offered *tool.Tool) string {
	if !strings.HasPrefix(offered.Name, tool.BuiltinPrefix) || tool.VendorRuns(offered.Name) {
		return ""
	}
	var c wire.Cursor
	entry := wire.Value{Raw: offered.Entry}
	outline := `{"type":` + strictjson.Quote(c.Get(entry, "type").Text())
	if execution := c.Get(entry, "execution").Text(); execution != "" {
		outline += `,"execution":` + strictjson.Quote(execution)
	}
	if environment := c.Get(entry, "environment"); environment.Present() {
		outline += `,"environment":{"type":` + strictjson.Quote(c.Get(environment, "type").Text()) + "}"
	}
	return outline + "}"
}

// RecordedTool restores a tool from its Name, its Path, and its Entry or [Outline].
func RecordedTool(name, path, entry string) tool.Tool {
	restored := []tool.Tool{{Name: name, Entry: entry, List: path, Index: -1}}
	grammar.MarkSeenWhenCalled(restored)
	return restored[0]
}
