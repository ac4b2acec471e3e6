package gemini

import (
	"cmp"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
)

// Interactions is the [wire.Format] of the Interactions API.
type Interactions struct{}

// StreamsIn implements wire.Format.
func (Interactions) StreamsIn(framing stream.Framing) bool { return framing.IsEvents() }

// KeepAlive implements wire.Format. Unlike generateContent's, this API's client is a usual SSE reader.
func (Interactions) KeepAlive() string { return wire.KeepAliveComment }

// ErrorEvents implements wire.Format.
func (Interactions) ErrorEvents(denial *wire.Denial) []stream.Event {
	const format = `{"event_type":"error","error":{"code":%q,"message":%s}}`
	return []stream.Event{wire.Eventf("error", format, denial.Code, strictjson.Quote(denial.Reason()))}
}

// Explain implements wire.Format.
func (Interactions) Explain(answer wire.Value, text string) (string, bool) {
	steps := wire.At(answer, "steps")
	if !steps.IsArray() {
		return "", false
	}
	hasText := false
	for _, step := range steps.Objects() {
		hasText = hasText || isOutputWithText(step)
	}
	reason := `{"type":"model_output","content":[` + wire.TextBlock(wire.Paragraph(hasText, text)) + `]}`
	return wire.With(answer,
		wire.Set("steps", wire.ReplaceCalls(steps, wire.IsOfType("function_call"), reason)),
		wire.Remove("outputs"),
		wire.Set("status", `"completed"`),
	), true
}

func isOutputWithText(step wire.Value) bool {
	return wire.At(step, "type").Text() == "model_output" && wire.HasText(wire.At(step, "content"))
}

// NewTurn implements wire.Format.
func (Interactions) NewTurn() wire.Turn { return &interactionTurn{} }

type interactionTurn struct {
	wire.BlockTurn
	id string // as JSON
}

func (t *interactionTurn) Clone() wire.Turn { return &interactionTurn{BlockTurn: t.Copy(), id: t.id} }

func (t *interactionTurn) Follow(name string, event wire.Value) bool {
	index := wire.Number(wire.At(event, "index"))
	switch cmp.Or(wire.At(event, "event_type").Text(), name) {
	case "interaction.created":
		t.HasStarted = true
		wire.Remember(&t.id, wire.At(event, "interaction", "id"))
	case "step.start":
		step := wire.At(event, "step")
		t.HasText = t.HasText || isOutputWithText(step)
		return t.Start(index, wire.At(step, "type").Text() == "function_call")
	case "step.delta":
		t.NoteText(wire.At(event, "delta", "text"))
	case "step.stop":
		t.Stop(index)
	case "interaction.completed":
		return false
	}
	return true
}

func (t *interactionTurn) End(text string) []stream.Event {
	id := cmp.Or(t.id, `"toolgate"`)
	state := func(name, status string) stream.Event {
		return wire.Eventf(name, `{"event_type":%q,"interaction":{"id":%s,"status":%q}}`, name, id, status)
	}
	stop := func(index int) stream.Event {
		return wire.Eventf("step.stop", `{"event_type":"step.stop","index":%d}`, index)
	}
	delta := wire.TextBlock(wire.Paragraph(t.HasText, text))
	return t.Ending(
		state("interaction.created", "in_progress"),
		stop,
		wire.Eventf("step.start", `{"event_type":"step.start","index":%d,"step":{"type":"model_output"}}`, t.Next),
		wire.Eventf("step.delta", `{"event_type":"step.delta","index":%d,"delta":%s}`, t.Next, delta),
		stop(t.Next),
		state("interaction.completed", t.StopReason("completed", "requires_action")),
		stream.Event{Name: "done", Data: stream.DoneMarker}, // without which Google's SDK raises
	)
}
