package openai

import "toolgate.example/toolgate/internal/protocol/wire"

// NewStream implements wire.ResponseProtocol.
func (Protocol) NewStream(setup wire.StreamSetup) wire.Stream {
	a := setup.Assembler
	reader := &callReader{
		Assembler: a,
		chat:      chatReader{Assembler: a},
		responses: responsesReader{Assembler: a, blocks: wire.NewBlocks(a)},
	}
	// The error event of Responses makes the clients of the other APIs raise too.
	return wire.Stream{Calls: reader, Format: Responses{}, Text: &chatTextShape}
}

// A callReader finds the calls in Chat Completions, Responses, Assistants and agents' sessions.
type callReader struct {
	*wire.Assembler
	chat      chatReader
	responses responsesReader

	hasOCIPieces bool
}

func (r *callReader) Read(answer *wire.Answer) {
	r.chat.read(answer)
	r.responses.read(answer)
	r.readRun(answer)
	r.readSession(answer)
	r.readOCI(answer.Member("chatResponse"))
	r.readOCIEvent(answer)
}

func (r *callReader) End() {
	r.chat.finishAll()
	r.responses.blocks.FinishAll()
}

// readRun reads an Assistants run. Its steps bring calls in pieces like Chat's,
// and its required action then repeats them whole.
func (r *callReader) readRun(answer *wire.Answer) {
	if answer.MayBePiece("delta") {
		details := r.Get(r.Get(answer.Object, "delta"), "step_details")
		if pieces := r.Get(details, "tool_calls"); pieces.Present() {
			r.chat.readPieces(runChoice, answer.Label(""), pieces)
		}
	}
	if action := answer.Member("required_action"); action.Present() {
		r.chat.finishRun()
		r.readRequiredAction(action)
	}
}

func (r *callReader) readRequiredAction(action wire.Value) {
	for _, entry := range r.Get(r.Get(action, "submit_tool_outputs"), "tool_calls").Objects() {
		r.ProposeToolCall(entry)
	}
}

// readSession reads an agent's session, and a list of runs, of sessions or of a session's items.
func (r *callReader) readSession(answer *wire.Answer) {
	answer.ReadNested(answer.Member("session"))
	r.responses.readItems(answer.Member("required_actions"))
	for _, entry := range answer.Member("data").Objects() {
		r.readRequiredAction(r.Get(entry, "required_action"))
		r.responses.readItems(r.Get(entry, "required_actions"))
		// A turn's other items are history, which nobody runs again.
		if r.Get(entry, "turn_id").Present() && r.Get(entry, "status").Text() == "in_progress" {
			r.responses.readItems(entry)
		}
	}
}
