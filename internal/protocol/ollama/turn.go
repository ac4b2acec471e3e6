package ollama

import (
	"cmp"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
)

// Chat is the [wire.Format] of /api/chat.
type Chat struct{}

// StreamsIn implements wire.Format. A stream is bare JSON, one value to a line.
func (Chat) StreamsIn(stream.Framing) bool { return true }

// KeepAlive implements wire.Format. Ollama's clients take every line for JSON.
func (Chat) KeepAlive() string { return "" }

// ErrorEvents implements wire.Format.
func (Chat) ErrorEvents(denial *wire.Denial) []stream.Event {
	return []stream.Event{{Data: errorBody(denial)}}
}

// Explain implements wire.Format.
func (Chat) Explain(answer wire.Value, text string) (string, bool) {
	message := wire.ExplainMessage(wire.At(answer, "message"), text)
	if message == "" {
		return "", false
	}
	return wire.With(answer, wire.Set("message", message), wire.Set("done", "true"), wire.Set("done_reason", `"stop"`)), true
}

// NewTurn implements wire.Format.
func (Chat) NewTurn() wire.Turn { return &turn{} }

type turn struct {
	model, createdAt string // as JSON
	hasText          bool
}

func (t *turn) Clone() wire.Turn {
	clone := *t
	return &clone
}

func (t *turn) Follow(_ string, line wire.Value) bool {
	wire.Remember(&t.model, wire.At(line, "model"))
	wire.Remember(&t.createdAt, wire.At(line, "created_at"))
	t.hasText = t.hasText || wire.At(line, "message", "content").Text() != ""
	return wire.At(line, "done").Raw != "true"
}

func (t *turn) End(text string) []stream.Event {
	const format = `{"model":%s,"created_at":%s,"message":{"role":"assistant","content":%s},"done":true,"done_reason":"stop"}`
	model := cmp.Or(t.model, `""`)
	createdAt := cmp.Or(t.createdAt, `"1970-01-01T00:00:00Z"`)
	return []stream.Event{wire.Eventf("", format, model, createdAt, wire.Paragraph(t.hasText, text))}
}
