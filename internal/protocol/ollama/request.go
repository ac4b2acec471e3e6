package ollama

import (
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
)

// Recognizes implements wire.RequestProtocol.
func (Protocol) Recognizes(path string, _ http.Header) bool {
	return strings.HasSuffix(path, "/api/chat") || strings.HasSuffix(path, "/api/generate")
}

// Vocabulary implements wire.RequestProtocol.
func (Protocol) Vocabulary() wire.Vocabulary {
	return wire.Vocabulary{
		PromptKeys:  []string{"messages", "prompt"},
		TurnPaths:   []string{"chat"},
		BulkMethods: []string{"embed", "embeddings"},
	}
}

// ReadRequest has nothing to add: Ollama's "tools" are of the shapes that all vendors share.
func (Protocol) ReadRequest(*wire.RequestReader, wire.Value, string) {}
