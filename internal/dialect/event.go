package dialect

import (
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// An Event is one message of a response.
type Event struct {
	Name string // SSE's event field, or the :event-type of Bedrock's framing
	Data string // JSON, or a marker such as [DONE]
	// Irregular says that clients disagree on its framing, so some would skip it.
	Irregular bool
	// Unended says that the stream stopped before its blank line, so most clients drop it.
	Unended bool
	// LostSpace says that no space follows its "data:", as one did earlier in the stream.
	LostSpace bool
}

// DoneMarker is the data of a Chat stream's last event.
const DoneMarker = "[DONE]"

// ExceptionEvent is the name of a Bedrock frame that holds an error.
const ExceptionEvent = "exception"

// IsBareError reports whether the event is the upstream's error, with no part of a call in it.
func (e Event) IsBareError() bool {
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
