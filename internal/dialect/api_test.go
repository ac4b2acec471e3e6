package dialect_test

import (
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/policy/decision"
)

func TestGuess(t *testing.T) {
	for want, paths := range map[decision.API]string{
		decision.OpenAI:    "/ /v1/responses /v1beta/openai/chat/completions /v1/threads/t/messages",
		decision.Anthropic: "/v1/messages /v1/messages/batches /v1/publishers/anthropic/models/m:rawPredict",
		decision.Gemini:    "/v1/models/m:generateContent /v1beta/interactions",
		decision.Bedrock:   "/model/m:0/converse",
		decision.Ollama:    "/api/chat",
		decision.Cohere:    "/v2/chat",
		decision.MCP:       "/mcp/",
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := dialect.Guess(path, nil); got != want {
				t.Errorf("%s: got %v, want %v", path, got, want)
			}
		}
	}
	if got := dialect.Guess("/messages", http.Header{"Mcp-Session-Id": {"s"}}); got != decision.MCP {
		t.Errorf("with an MCP header: got %v", got)
	}
}
