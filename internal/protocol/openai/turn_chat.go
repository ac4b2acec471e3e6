package openai

import (
	"cmp"
	"slices"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
)

// Chat is the [wire.Format] of Chat Completions.
type Chat struct{}

// StreamsIn implements wire.Format.
func (Chat) StreamsIn(framing stream.Framing) bool { return framing.IsEvents() }

// KeepAlive implements wire.Format.
func (Chat) KeepAlive() string { return wire.KeepAliveComment }

// ErrorEvents implements wire.Format.
func (Chat) ErrorEvents(denial *wire.Denial) []stream.Event {
	return []stream.Event{{Data: errorBody(denial)}}
}

// Explain implements wire.Format.
func (Chat) Explain(answer wire.Value, text string) (string, bool) {
	return wire.ExplainEach(answer, "choices", func(choice wire.Value) string {
		return wire.With(choice,
			wire.Set("message", wire.ExplainMessage(wire.At(choice, "message"), text)),
			wire.Set("finish_reason", `"stop"`),
			wire.Set("logprobs", "null"), // they spell out what the model wrote
			wire.Remove("delta"),         // it may mirror the message
		)
	})
}

// NewTurn implements wire.Format.
func (Chat) NewTurn() wire.Turn { return &chatTurn{} }

type chatTurn struct {
	id, created, model string // as JSON
	choices            wire.Choices
}

func (t *chatTurn) Clone() wire.Turn {
	clone := *t
	clone.choices = slices.Clone(t.choices)
	return &clone
}

func (t *chatTurn) Follow(_ string, event wire.Value) bool {
	wire.Remember(&t.id, wire.At(event, "id"))
	wire.Remember(&t.created, wire.At(event, "created"))
	wire.Remember(&t.model, wire.At(event, "model"))
	for _, sent := range wire.At(event, "choices").Elements() {
		choice := t.choices.At(wire.Number(wire.At(sent, "index")))
		if choice == nil {
			return false
		}
		delta := wire.At(sent, "delta")
		hasCall := deltaHasCall(delta)
		choice.HasRole = choice.HasRole || wire.At(delta, "role").Text() != ""
		choice.HasText = choice.HasText || wire.At(delta, "content").Text() != ""
		choice.HasCalled = choice.HasCalled || hasCall
		choice.IsFinished = choice.IsFinished || wire.At(sent, "finish_reason").Text() != ""
		// Only the finish reason shows that a choice's calls are whole.
		choice.IsInCall = !choice.IsFinished && (choice.IsInCall || hasCall)
	}
	return true
}

func deltaHasCall(delta wire.Value) bool {
	for range wire.At(delta, "tool_calls").Objects() {
		return true
	}
	return wire.At(delta, kindLegacy, "name").Text() != ""
}

func (t *chatTurn) End(text string) []stream.Event {
	var events []stream.Event
	for _, index := range t.choices.Unfinished() {
		choice := t.choices.At(index)
		role := `"role":"assistant",`
		if choice.HasRole {
			role = "" // OpenAI's SDK for Python would join the two.
		}
		reason := `"stop"`
		if choice.HasCalled {
			reason = `"tool_calls"`
		}
		delta := `{` + role + `"content":` + wire.Paragraph(choice.HasText, text) + `}`
		events = append(events, t.chunk(index, delta, "null"), t.chunk(index, "{}", reason))
	}
	if events == nil {
		return nil
	}
	return append(events, stream.Event{Data: stream.DoneMarker})
}

func (t *chatTurn) chunk(index int, delta, reason string) stream.Event {
	const format = `{"id":%s,"object":"chat.completion.chunk","created":%s,"model":%s,` +
		`"choices":[{"index":%d,"delta":%s,"finish_reason":%s}]}`
	id := cmp.Or(t.id, `"chatcmpl-toolgate"`)
	return wire.Eventf("", format, id, cmp.Or(t.created, "0"), cmp.Or(t.model, `""`), index, delta, reason)
}
