package dialect

import (
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// IsBareError reports whether the event is the upstream's error, with no part of a call in it.
func IsBareError(e Event) bool {
	if (e.Name != ExceptionEvent && !strings.Contains(e.Data, `"error"`)) || MayHoldCall(e.Data) {
		return false
	}
	root, _ := strictjson.ParseString(e.Data) // what is broken has no members
	cause, _ := root.Get("error")
	kind, _ := root.Get("type")
	return e.Name == ExceptionEvent || cause.IsObject() || cause.Text() != "" || kind.Text() == "error"
}

// A Format is a shape in which a model answers.
type Format string

// The formats. The zero Format is none of them.
const (
	FormatChat         Format = "chat"
	FormatResponses    Format = "responses"
	FormatAnthropic    Format = "anthropic"
	FormatInteractions Format = "interactions"
	FormatGemini       Format = "gemini"
	FormatConverse     Format = "converse"
	FormatCohere       Format = "cohere"
	FormatOllama       Format = "ollama"
)
