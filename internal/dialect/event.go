package dialect

// An Event is one message of a response.
type Event struct {
	Name string // SSE's event field, or the :event-type of Bedrock's framing
	Data string // JSON, or a marker such as [DONE]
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
