package gemini

import (
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
)

// wrapperKey is where Code Assist puts each answer of generateContent.
const wrapperKey = "response"

// CodeAssist is the [wire.Format] of the API behind Gemini CLI's Google sign-in:
// generateContent, with each answer in a wrapper.
type CodeAssist struct{ GenerateContent }

func wrapped(answer string) string { return `{"` + wrapperKey + `":` + answer + `}` }

// ErrorEvents implements wire.Format.
func (CodeAssist) ErrorEvents(denial *wire.Denial) []stream.Event {
	return errorEvents(denial, wire.Set(wrapperKey, `{"candidates":`+reasonCandidates(denial)+`}`))
}

// Explain implements wire.Format.
func (f CodeAssist) Explain(answer wire.Value, text string) (string, bool) {
	explained, ok := f.GenerateContent.Explain(wire.At(answer, wrapperKey), text)
	return wire.With(answer, wire.Set(wrapperKey, explained)), ok
}

// ReplacePieces implements wire.PieceWriter.
func (f CodeAssist) ReplacePieces(event stream.Event, data wire.Value, standIns *wire.StandIns) ([]stream.Event, bool) {
	events, isChanged := f.GenerateContent.ReplacePieces(event, wire.At(data, wrapperKey), standIns)
	for i := range events {
		events[i].Data = wire.With(data, wire.Set(wrapperKey, events[i].Data))
	}
	return events, isChanged
}

// NewTurn implements wire.Format.
func (f CodeAssist) NewTurn() wire.Turn { return wrappedTurn{f.GenerateContent.NewTurn()} }

type wrappedTurn struct{ inner wire.Turn }

func (t wrappedTurn) Clone() wire.Turn { return wrappedTurn{t.inner.Clone()} }

func (t wrappedTurn) Follow(name string, data wire.Value) bool {
	return t.inner.Follow(name, wire.At(data, wrapperKey))
}

func (t wrappedTurn) End(text string) []stream.Event {
	events := t.inner.End(text)
	for i := range events {
		events[i].Data = wrapped(events[i].Data)
	}
	return events
}
