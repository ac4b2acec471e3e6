package cohere

import (
	"net/http"

	"toolgate.example/toolgate/internal/protocol/wire"
)

// Recognizes implements wire.RequestProtocol.
func (Protocol) Recognizes(path string, _ http.Header) bool { return wire.LastSegment(path) == "chat" }

// Vocabulary implements wire.RequestProtocol.
func (Protocol) Vocabulary() wire.Vocabulary {
	return wire.Vocabulary{
		Fields:      map[string]wire.FieldReader{"connectors": readConnectors},
		Choices:     []wire.ToolChoice{{Path: "/strict_tools"}},
		PromptKeys:  []string{"message", "messages"},
		TurnPaths:   []string{"chat"},
		BulkMethods: []string{"embed"},
	}
}

// ReadRequest has nothing to add: Cohere's "tools" are of the shapes that all vendors share.
func (Protocol) ReadRequest(*wire.RequestReader, wire.Value, string) {}

// readConnectors reads the sources that the first version of the API searches.
func readConnectors(r *wire.RequestReader, field wire.Field) { r.OfferBuiltinsBy("id", field) }
