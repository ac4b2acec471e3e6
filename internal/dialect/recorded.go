package dialect

import (
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// RecordedTool is a tool again, from its Name, its Path, and its Entry or Outline.
func RecordedTool(name, path, entry string) Tool {
	return Tool{Name: name, Entry: entry, List: path, Index: -1}
}

// Outline is as much of a vendor's tool as [SeenWhenCalled] reads. The
// rest may hold keys. Other tools have none.
func Outline(t *Tool) string {
	if !strings.HasPrefix(t.Name, BuiltinPrefix) || VendorRuns(t.Name) {
		return ""
	}
	var c cursor
	entry := value{Raw: t.Entry}
	outline := strictjson.AppendQuote([]byte(`{"type":`), c.get(entry, "type").Text())
	outline = strictjson.AppendText(outline, "execution", c.get(entry, "execution").Text())
	if environment := c.get(entry, "environment"); environment.Present() {
		outline = append(strictjson.AppendQuote(append(outline, `,"environment":{"type":`...), c.get(environment, "type").Text()), '}')
	}
	return string(outline) + "}"
}

// InputSchemas returns the JSON of each tool's schema, or "" where it has none.
func InputSchemas(tools []Tool) []string {
	schemas := make([]string, len(tools))
	byName := map[string]string{}
	entry := ""
	for i, tool := range tools {
		if tool.Entry != entry { // one entry may hold many tools
			clear(byName)
			entry = tool.Entry
			definitions, _ := Definitions(entry) // one that is ambiguous has no schema
			for _, definition := range definitions {
				byName[definition.Name] = definition.Input.Raw
			}
		}
		schemas[i] = byName[tool.Name]
	}
	return schemas
}
