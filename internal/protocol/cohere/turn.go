package cohere

import (
	"cmp"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
)

// done ends a stream. Without it, Cohere's SDK for Go fails on the last blank line.
var done = stream.Event{Data: stream.DoneMarker}

// Chat is the [wire.Format] of Cohere's chat API.
type Chat struct{}

// StreamsIn implements wire.Format.
func (Chat) StreamsIn(framing stream.Framing) bool { return framing.IsEvents() }

// KeepAlive implements wire.Format.
func (Chat) KeepAlive() string { return wire.KeepAliveComment }

// ErrorEvents implements wire.Format.
func (Chat) ErrorEvents(denial *wire.Denial) []stream.Event {
	end := wire.TypedEvent("message-end", `"delta":{"finish_reason":"ERROR","error":%s}`, strictjson.Quote(denial.Reason()))
	return []stream.Event{end, done}
}

// Explain implements wire.Format.
func (Chat) Explain(answer wire.Value, text string) (string, bool) {
	message := wire.At(answer, "message")
	if !message.IsObject() {
		return "", false
	}
	earlier := wire.At(message, "content")
	var content []string
	for _, block := range earlier.Elements() {
		content = append(content, block.Raw)
	}
	content = append(content, wire.TextBlock(wire.Paragraph(wire.HasText(earlier), text)))
	explained := wire.With(message, wire.Set("content", wire.Array(content...)), wire.Remove("tool_calls"))
	return wire.With(answer, wire.Set("message", explained), wire.Set("finish_reason", `"COMPLETE"`)), true
}

// NewTurn implements wire.Format.
func (Chat) NewTurn() wire.Turn { return &turn{} }

// A turn counts its calls apart, since Cohere numbers them apart from its content.
type turn struct {
	wire.BlockTurn
	openCalls int
}

func (t *turn) Clone() wire.Turn { return &turn{BlockTurn: t.Copy(), openCalls: t.openCalls} }

func (t *turn) Follow(name string, event wire.Value) bool {
	index := wire.Number(wire.At(event, "index"))
	t.NoteText(wire.At(event, "delta", "message", "content", "text"))
	switch cmp.Or(wire.At(event, "type").Text(), name) {
	case "message-start":
		t.HasStarted = true
	case "content-start":
		return t.Start(index, false)
	case "content-end":
		t.Stop(index)
	case "tool-call-start":
		t.HasCalled = true
		t.openCalls++
	case "tool-call-end":
		t.openCalls--
	case "message-end":
		return false
	}
	return true
}

func (t *turn) End(text string) []stream.Event {
	if t.openCalls != 0 {
		return nil
	}
	stop := func(index int) stream.Event { return wire.TypedEvent("content-end", `"index":%d`, index) }
	quoted := wire.Paragraph(t.HasText, text)
	return t.Ending(
		wire.TypedEvent("message-start", `"id":"toolgate","delta":{"message":{"role":"assistant"}}`),
		stop,
		wire.TypedEvent("content-start", `"index":%d,"delta":{"message":{"content":{"type":"text","text":""}}}`, t.Next),
		wire.TypedEvent("content-delta", `"index":%d,"delta":{"message":{"content":{"text":%s}}}`, t.Next, quoted),
		stop(t.Next),
		wire.TypedEvent("message-end", `"delta":{"finish_reason":%q}`, t.StopReason("COMPLETE", "TOOL_CALL")),
		done,
	)
}
