package anthropic

import (
	"cmp"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
)

// Messages is the [wire.Format] of the Messages API.
type Messages struct{}

// StreamsIn implements wire.Format.
func (Messages) StreamsIn(framing stream.Framing) bool { return framing.IsEvents() }

// KeepAlive implements wire.Format with the API's own ping.
func (Messages) KeepAlive() string { return "event: ping\ndata: {\"type\": \"ping\"}\n\n" }

// ErrorEvents implements wire.Format.
func (Messages) ErrorEvents(denial *wire.Denial) []stream.Event {
	return []stream.Event{{Name: "error", Data: errorBody(denial)}}
}

// Explain implements wire.Format.
func (Messages) Explain(answer wire.Value, text string) (string, bool) {
	content := wire.At(answer, "content")
	if !content.IsArray() {
		return "", false
	}
	reason := wire.TextBlock(wire.Paragraph(wire.HasText(content), text))
	return wire.With(answer,
		wire.Set("content", wire.ReplaceCalls(content, wire.IsOfType("tool_use"), reason)),
		wire.Set("stop_reason", `"end_turn"`),
	), true
}

// NewTurn implements wire.Format.
func (Messages) NewTurn() wire.Turn { return &turn{} }

type turn struct {
	wire.BlockTurn
	outputTokens int
}

func (t *turn) Clone() wire.Turn { return &turn{BlockTurn: t.Copy(), outputTokens: t.outputTokens} }

func (t *turn) Follow(name string, event wire.Value) bool {
	index := wire.Number(wire.At(event, "index"))
	switch cmp.Or(wire.At(event, "type").Text(), name) {
	case "message_start":
		t.followStart(wire.At(event, "message"))
	case "content_block_start":
		block := wire.At(event, "content_block")
		t.NoteText(wire.At(block, "text"))
		return t.Start(index, wire.At(block, "type").Text() == "tool_use")
	case "content_block_delta":
		t.NoteText(wire.At(event, "delta", "text"))
	case "content_block_stop":
		t.Stop(index)
	case "message_stop":
		return false
	}
	return true
}

func (t *turn) followStart(message wire.Value) {
	t.HasStarted = true
	t.outputTokens = wire.Number(wire.At(message, "usage", "output_tokens"))
	for i, block := range wire.At(message, "content").Elements() {
		t.Next = i + 1
		t.HasCalled = t.HasCalled || wire.At(block, "type").Text() == "tool_use"
		t.NoteText(wire.At(block, "text"))
	}
}

const blankMessage = `{"id":"msg_toolgate","type":"message","role":"assistant","model":"","content":[],` +
	`"stop_reason":null,"stop_sequence":null,"usage":{"input_tokens":0,"output_tokens":0}}`

func (t *turn) End(text string) []stream.Event {
	reason := t.StopReason("end_turn", "tool_use")
	rest := append(textEvents(t.Next, wire.Paragraph(t.HasText, text)),
		wire.TypedEvent("message_delta", `"delta":{"stop_reason":%q,"stop_sequence":null},"usage":{"output_tokens":%d}`, reason, t.outputTokens),
		stream.Event{Name: "message_stop", Data: `{"type":"message_stop"}`},
	)
	return t.Ending(wire.TypedEvent("message_start", `"message":%s`, blankMessage), blockStop, rest...)
}

func textStart(index int) stream.Event {
	return wire.TypedEvent("content_block_start", `"index":%d,"content_block":{"type":"text","text":""}`, index)
}

func blockStop(index int) stream.Event {
	return wire.TypedEvent("content_block_stop", `"index":%d`, index)
}

// textEvents are those of a whole block, with a JSON string as its text.
func textEvents(index int, quoted string) []stream.Event {
	return []stream.Event{
		textStart(index),
		wire.TypedEvent("content_block_delta", `"index":%d,"delta":{"type":"text_delta","text":%s}`, index, quoted),
		blockStop(index),
	}
}
