package ollama

import "toolgate.example/toolgate/internal/protocol/wire"

// NewStream implements wire.ResponseProtocol.
func (Protocol) NewStream(setup wire.StreamSetup) wire.Stream {
	return wire.Stream{Calls: callReader{setup.Assembler}, Format: Chat{}}
}

// A callReader finds the calls in /api/chat. Each comes whole, in a stream too.
type callReader struct{ *wire.Assembler }

// Read leaves the entries whose arguments are in a string to Cohere's reader.
func (r callReader) Read(answer *wire.Answer) {
	if r.Format == nil && isChatLine(answer) {
		r.Format = Chat{}
	}
	for _, entry := range answer.Member("tool_calls").Objects() {
		if !r.HasDecodedArguments(entry) {
			continue
		}
		if r.Format == nil {
			r.Format = Chat{}
		}
		r.ProposeToolCall(entry)
	}
}

// isChatLine recognises a line that has only text, which an explanation must follow too.
func isChatLine(answer *wire.Answer) bool {
	done := wire.At(answer.Object, "done").Raw
	return (done == "true" || done == "false") && wire.At(answer.Object, "message").IsObject()
}

func (callReader) End() {}
