package dialect

import (
	"net/http"
	"strings"
)

// The APIs.
const (
	OpenAI    = "openai"
	Anthropic = "anthropic"
	Gemini    = "gemini"
	Bedrock   = "bedrock"
	Cohere    = "cohere"
	Ollama    = "ollama"
	MCP       = "mcp"
)

// Guess names the API that a caller seems to speak, from its path and headers.
func Guess(path string, header http.Header) string {
	path = strings.TrimSuffix(path, "/")
	last := path[strings.LastIndexByte(path, '/')+1:]
	has := func(name string) bool { return len(header[name]) > 0 }
	switch {
	case last == "mcp" || has("Mcp-Protocol-Version") || has("Mcp-Session-Id") || has("Mcp-Method"):
		return MCP
	case last == "completions" || last == "responses" || strings.Contains(path, "/threads/"):
		return OpenAI
	case has("Anthropic-Version") || last == "messages" || strings.Contains(path, "/v1/messages/") ||
		strings.Contains(path, "/publishers/anthropic/"):
		return Anthropic
	case strings.Contains(path, "/model/"):
		return Bedrock
	case strings.Contains(last, ":") || has("X-Goog-Api-Key") || has("X-Goog-Api-Client") || strings.Contains(path, "/v1beta"):
		return Gemini
	case strings.HasSuffix(path, "/api/chat") || strings.HasSuffix(path, "/api/generate"):
		return Ollama
	case last == "chat":
		return Cohere
	default:
		return OpenAI
	}
}
