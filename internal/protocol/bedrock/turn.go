package bedrock

import (
	"net/http"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
)

// Converse is the [wire.Format] of Converse.
type Converse struct{}

// StreamsIn implements wire.Format.
func (Converse) StreamsIn(framing stream.Framing) bool { return framing.IsEvents() }

// KeepAlive implements wire.Format. AWS's event streams have nothing of the kind.
func (Converse) KeepAlive() string { return "" }

// ErrorEvents implements wire.Format. The event's name is the type of an exception.
func (Converse) ErrorEvents(denial *wire.Denial) []stream.Event {
	return []stream.Event{{Name: streamException(denial.Status()), Data: errorBody(denial)}}
}

// streamException picks from the few exceptions that Bedrock's streams have.
func streamException(status int) string {
	switch {
	case status == http.StatusServiceUnavailable:
		return "serviceUnavailableException"
	case status >= http.StatusInternalServerError:
		return "internalServerException"
	default:
		return "validationException"
	}
}

// Explain implements wire.Format.
func (Converse) Explain(answer wire.Value, text string) (string, bool) {
	content := wire.At(answer, "output", "message", "content")
	if !content.IsArray() {
		return "", false
	}
	reason := `{"text":` + wire.Paragraph(wire.HasText(content), text) + `}`
	output := `{"message":{"role":"assistant","content":` + wire.ReplaceCalls(content, isCall, reason) + `}}`
	return wire.With(answer, wire.Set("output", output), wire.Set("stopReason", `"end_turn"`)), true
}

// isCall reports whether any client could take a block for a call that it should run.
func isCall(block wire.Value) bool {
	use, err := block.Get("toolUse")
	return err != nil || (use.Present() && wire.At(use, "type").Text() != "server_tool_use")
}

// NewTurn implements wire.Format.
func (Converse) NewTurn() wire.Turn { return &turn{} }

type turn struct{ wire.BlockTurn }

func (t *turn) Clone() wire.Turn { return &turn{t.Copy()} }

func (t *turn) Follow(name string, event wire.Value) bool {
	index := wire.Number(wire.At(event, "contentBlockIndex"))
	switch name {
	case "messageStart":
		t.HasStarted = true
	case "contentBlockStart", "contentBlockDelta": // Text has no start.
		t.NoteText(wire.At(event, "delta", "text"))
		return t.Start(index, isCall(wire.At(event, "start")))
	case "contentBlockStop":
		t.Stop(index)
	case "messageStop":
		return false
	}
	return true
}

func (t *turn) End(text string) []stream.Event {
	stop := func(index int) stream.Event {
		return wire.Eventf("contentBlockStop", `{"contentBlockIndex":%d}`, index)
	}
	return t.Ending(
		wire.Eventf("messageStart", `{"role":"assistant"}`),
		stop,
		wire.Eventf("contentBlockDelta", `{"contentBlockIndex":%d,"delta":{"text":%s}}`, t.Next, wire.Paragraph(t.HasText, text)),
		stop(t.Next),
		wire.Eventf("messageStop", `{"stopReason":%q}`, t.StopReason("end_turn", "tool_use")),
		wire.Eventf("metadata", `{"usage":{"inputTokens":0,"outputTokens":0,"totalTokens":0},"metrics":{"latencyMs":0}}`),
	)
}
