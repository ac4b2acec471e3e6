package dialect

import (
	"net/http"
	"strings"

	"toolgate.example/toolgate/policy/decision"
)

// Guess names the API that a caller seems to speak, from its path and headers.
func Guess(path string, header http.Header) decision.API {
	path = strings.TrimSuffix(path, "/")
	last := path[strings.LastIndexByte(path, '/')+1:]
	has := func(name string) bool { return len(header[name]) > 0 }
	switch {
	case last == "mcp" || has("Mcp-Protocol-Version") || has("Mcp-Session-Id") || has("Mcp-Method"):
		return decision.MCP
	case last == "completions" || last == "responses" || strings.Contains(path, "/threads/"):
		return decision.OpenAI
	case has("Anthropic-Version") || last == "messages" || strings.Contains(path, "/v1/messages/") ||
		strings.Contains(path, "/publishers/anthropic/"):
		return decision.Anthropic
	case strings.Contains(path, "/model/"):
		return decision.Bedrock
	case strings.Contains(last, ":") || has("X-Goog-Api-Key") || has("X-Goog-Api-Client") || strings.Contains(path, "/v1beta"):
		return decision.Gemini
	case strings.HasSuffix(path, "/api/chat") || strings.HasSuffix(path, "/api/generate"):
		return decision.Ollama
	case last == "chat":
		return decision.Cohere
	default:
		return decision.OpenAI
	}
}
