package dialect

import "toolgate.example/toolgate/internal/strictjson"

// Gemini and Bedrock say what a tool is by its key, not by a "type". These
// keys count in any entry; in one with no type and no name, every key does.
var toolKeys = indexToolKeys(
	"functionDeclarations", "mcpServers", "toolSpec", "systemTool", "cachePoint",
	"googleSearch", "googleSearchRetrieval", "enterpriseWebSearch", "parallelAiSearch", "exaAiSearch",
	"googleMaps", "urlContext", "fileSearch", "retrieval", "codeExecution", "computerUse",
)

type spellings struct{ camel, snake string }

func indexToolKeys(keys ...string) map[string]spellings {
	index := map[string]spellings{}
	for _, camel := range keys {
		key := spellings{camel, snakeCase(camel)}
		index[strictjson.Fold(key.camel)], index[key.snake] = key, key
	}
	return index
}

// keyedTools reads the tools that entry names by key, and reports whether it
// knew any key, even one that offers nothing.
func (r *Reader) keyedTools(entry value, place Tool, bare bool) (understood bool) {
	for name, member := range entry.Members() {
		switch name {
		case "type", "name", "function", "custom", "description", "parameters",
			"input_schema", "inputSchema", "strict", "cache_control", "defer_loading":
			continue // describes a function
		}
		key, known := toolKeys[strictjson.Fold(name)]
		switch {
		case r.fault != nil:
			return false
		case known && key.camel == key.snake:
			member = r.get(entry, key.camel)
		case known:
			member = r.twin(entry, key.camel, key.snake)
		case bare:
			key.snake = snakeCase(name)
		default:
			continue
		}
		if member.Present() {
			understood = true
			r.keyedTool(key.snake, member, place, name)
		}
	}
	return understood
}

func (r *Reader) keyedTool(kind string, member value, place Tool, key string) {
	switch kind {
	case "cache_point":
	case "tool_spec":
		r.named(place, "", r.get(member, "name"))
	case "system_tool":
		r.named(place, BuiltinPrefix, r.get(member, "name"))
	case "function_declarations":
		r.eachEntry(member, within(place, key), func(declaration value, place Tool) {
			r.named(place, "", r.get(declaration, "name"))
		})
	case "mcp_servers":
		r.eachEntry(member, within(place, key), func(server value, place Tool) {
			transport := r.twin(server, "streamableHttpTransport", "streamable_http_transport")
			r.named(place, MCPPrefix, r.get(transport, "url"))
		})
	default:
		place.Name = builtinName(kind)
		r.add(place)
	}
}
