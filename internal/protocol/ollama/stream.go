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

func (callReader) End() {}
