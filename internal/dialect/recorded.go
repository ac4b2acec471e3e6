package dialect

import (
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// RecordedTool is a tool again, from its Name, its Path, and its Entry or Outline.
func RecordedTool(name, path, entry string) Tool {
	return Tool{Name: name, Entry: entry, list: path, index: -1}
}

// Outline is as much of a vendor's tool as [Tool.SeenWhenCalled] reads. The
// rest may hold keys. Other tools have none.
func (t *Tool) Outline() string {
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
	schemas, byName, entry := make([]string, len(tools)), map[string]string{}, ""
	for i, tool := range tools {
		if tool.Entry != entry { // one entry may hold many tools
			clear(byName)
			entry = tool.Entry
			gatherSchemas(value{Raw: entry}, byName, 0)
		}
		schemas[i] = byName[tool.Name]
	}
	return schemas
}

func gatherSchemas(definitions value, byName map[string]string, depth int) {
	for _, definition := range definitions.Objects() {
		var name string
		var schema value
		for key, member := range definition.Members() {
			switch snakeCase(key) {
			case "name":
				name = member.Text()
			case "parameters", "parameters_json_schema", "input_schema":
				schema = member
			case "function", "custom", "tools", "tool_spec", "function_declarations":
				if depth <= maxWrappers {
					gatherSchemas(member, byName, depth+1)
				}
			}
		}
		if wrapped, _ := schema.Get("json"); wrapped.IsObject() { // Bedrock's
			schema = wrapped
		}
		if name != "" && schema.IsObject() {
			byName[name] = schema.Raw
		}
	}
}
