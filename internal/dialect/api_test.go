package dialect_test

import (
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/dialect"
)

func TestGuess(t *testing.T) {
	for want, paths := range map[string]string{
		dialect.OpenAI:    "/ /v1/responses /v1beta/openai/chat/completions /v1/threads/t/messages",
		dialect.Anthropic: "/v1/messages /v1/messages/batches /v1/publishers/anthropic/models/m:rawPredict",
		dialect.Gemini:    "/v1/models/m:generateContent /v1beta/interactions",
		dialect.Bedrock:   "/model/m:0/converse",
		dialect.Ollama:    "/api/chat",
		dialect.Cohere:    "/v2/chat",
		dialect.MCP:       "/mcp/",
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := dialect.Guess(path, nil); got != want {
				t.Errorf("%s: got %v, want %v", path, got, want)
			}
		}
	}
	if got := dialect.Guess("/messages", http.Header{"Mcp-Session-Id": {"s"}}); got != dialect.MCP {
		t.Errorf("with an MCP header: got %v", got)
	}
}
