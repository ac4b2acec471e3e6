package gemini

import (
	"fmt"
	"slices"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
)

// GenerateContent is the [wire.Format] of generateContent.
type GenerateContent struct{}

// StreamsIn implements wire.Format. Without alt=sse, a stream is one JSON array.
func (GenerateContent) StreamsIn(framing stream.Framing) bool {
	return framing.IsEvents() || framing == stream.JSONArray
}

// KeepAlive implements wire.Format. Google's SDK raises on an SSE comment.
func (GenerateContent) KeepAlive() string { return "" }

// ErrorEvents implements wire.Format.
func (GenerateContent) ErrorEvents(denial *wire.Denial) []stream.Event {
	return errorEvents(denial, wire.Set("candidates", reasonCandidates(denial)))
}

// Explain implements wire.Format.
func (GenerateContent) Explain(answer wire.Value, text string) (string, bool) {
	return wire.ExplainEach(answer, "candidates", func(candidate wire.Value) string {
		return wire.With(candidate,
			wire.Set("content", explainParts(wire.At(candidate, "content", "parts"), text)),
			wire.Set("finishReason", `"STOP"`),
			// These may spell out what the model wrote.
			wire.Remove("finishMessage"),
			wire.Remove("logprobsResult"),
		)
	})
}

// explainParts returns a candidate's content, or "" if it had no list of parts.
func explainParts(parts wire.Value, text string) string {
	if !parts.IsArray() {
		return ""
	}
	hasText := false
	for _, part := range parts.Elements() {
		hasText = hasText || isSpokenText(part)
	}
	reason := `{"text":` + wire.Paragraph(hasText, text) + `}`
	return `{"role":"model","parts":` + wire.ReplaceCalls(parts, isFunctionCall, reason) + `}`
}

func isSpokenText(part wire.Value) bool {
	return wire.At(part, "text").Text() != "" && wire.At(part, "thought").Raw != "true"
}

func isFunctionCall(part wire.Value) bool {
	for key, value := range part.Members() {
		isCallKey := strictjson.SameKey(key, "functionCall") || strictjson.SameKey(key, "function_call")
		if isCallKey && value.Present() {
			return true
		}
	}
	return false
}

// NewTurn implements wire.Format.
func (GenerateContent) NewTurn() wire.Turn { return &contentTurn{} }

type contentTurn struct {
	responseID, modelVersion, usage string // as JSON
	candidates                      wire.Choices
}

func (t *contentTurn) Clone() wire.Turn {
	clone := *t
	clone.candidates = slices.Clone(t.candidates)
	return &clone
}

func (t *contentTurn) Follow(_ string, event wire.Value) bool {
	wire.Remember(&t.responseID, wire.At(event, "responseId"))
	wire.Remember(&t.modelVersion, wire.At(event, "modelVersion"))
	wire.Remember(&t.usage, wire.At(event, "usageMetadata"))
	for _, sent := range wire.At(event, "candidates").Elements() {
		candidate := t.candidates.At(wire.Number(wire.At(sent, "index")))
		if candidate == nil {
			return false
		}
		for _, part := range wire.At(sent, "content", "parts").Elements() {
			candidate.HasText = candidate.HasText || isSpokenText(part)
			if call := wire.At(part, "functionCall"); call.Present() {
				candidate.IsInCall = wire.At(call, "willContinue").Raw == "true"
			}
		}
		candidate.IsFinished = candidate.IsFinished || wire.At(sent, "finishReason").Present()
	}
	return true
}

func (t *contentTurn) End(text string) []stream.Event {
	const format = `{"index":%d,"content":{"role":"model","parts":[{"text":%s}]},"finishReason":"STOP"}`
	var candidates []string
	for _, index := range t.candidates.Unfinished() {
		quoted := wire.Paragraph(t.candidates.At(index).HasText, text)
		candidates = append(candidates, fmt.Sprintf(format, index, quoted))
	}
	if candidates == nil {
		return nil
	}
	data := wire.With(wire.Value{},
		wire.Set("candidates", wire.Array(candidates...)),
		wire.Set("usageMetadata", t.usage),
		wire.Set("modelVersion", t.modelVersion),
		wire.Set("responseId", t.responseID),
	)
	return []stream.Event{{Data: data}}
}
