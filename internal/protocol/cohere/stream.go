package cohere

import (
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/tool"
)

// NewStream implements wire.ResponseProtocol.
func (Protocol) NewStream(setup wire.StreamSetup) wire.Stream {
	reader := &callReader{
		Assembler: setup.Assembler,
		blocks:    wire.NewBlocks(setup.Assembler),
		deltas:    wire.NewDeltas(setup.Assembler, deltaKey, false),
	}
	return wire.Stream{Check: checkFrame, Calls: reader, Format: Chat{}}
}

// checkFrame refuses a call's event that stands in the middle of a line, such
// as a comment. Cohere's SDK for Go finds "data: " anywhere, and would read it.
func checkFrame(event stream.Event) error {
	if strings.Contains(event.MidLineData, "tool-call") || strings.Contains(event.MidLineData, `\u`) {
		return tool.Unreadable("an event has data in the middle of a line")
	}
	return nil
}

// A callReader finds the calls in both versions of Cohere's chat API.
type callReader struct {
	*wire.Assembler
	blocks wire.Blocks  // of the second version
	deltas *wire.Deltas // of the first
}

func (r *callReader) Read(answer *wire.Answer) {
	if delta := answer.Member(deltaKey); delta.Present() {
		r.deltas.Add(wire.Delta{
			Label:     answer.Label(""),
			Position:  r.Get(delta, "index"),
			ID:        r.Get(delta, "id").Text(),
			Name:      r.Name(delta, "name").Text(),
			Arguments: r.Get(delta, "parameters"),
		})
	}
	if calls := answer.Member("tool_calls"); calls.Present() {
		r.deltas.FinishAll() // these repeat them
		r.readWholeCalls(calls)
	}
	if answer.MayBePiece("delta") {
		r.readEvent(answer)
	}
	// The SDK for Go looks for "data: " with its space, and passes over an event without it.
	if r.Event.LostSpace && r.Holding() && r.Format == (Chat{}) {
		r.Fail(wire.ErrSkippedPiece)
	}
}

func (r *callReader) End() {
	r.deltas.FinishAll()
	r.blocks.FinishAll()
}

// readWholeCalls leaves the entries with decoded arguments to Ollama's reader.
func (r *callReader) readWholeCalls(list wire.Value) {
	for _, entry := range list.Objects() {
		if r.HasDecodedArguments(entry) {
			continue
		}
		if r.Format == nil {
			r.Format = Chat{}
		}
		r.ProposeToolCall(entry)
	}
}

// readEvent reads an event of the second version's stream.
func (r *callReader) readEvent(answer *wire.Answer) {
	event := answer.Object
	kind := r.Get(event, "type").Text()
	family, _, hasDash := strings.Cut(kind, "-")
	isOwnFamily := family == "tool" || family == "content" || family == "message"
	if !hasDash || !isOwnFamily {
		return
	}
	r.Format = Chat{}
	position := r.Get(event, "index")
	index := wire.Index(position)
	message := r.Get(r.Get(event, "delta"), "message")
	for _, entry := range r.Get(message, "tool_calls").Objects() {
		r.CheckIndex(position)
		function := r.Get(entry, "function")
		name := r.Name(function, "name").Text()
		piece := wire.ArgumentText(r.Get(function, "arguments"))
		switch {
		case kind == "tool-call-start":
			r.blocks.Begin(index, r.Get(entry, "id").Text(), name, wire.Value{})
		case kind != "tool-call-delta" && name+piece != "":
			r.Fail(wire.ErrSkippedPiece)
		}
		r.blocks.Add(index, answer.Label(kind), name, piece)
	}
	if kind == "tool-call-end" {
		r.blocks.Finish(index)
	}
}
