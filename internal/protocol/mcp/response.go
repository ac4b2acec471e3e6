package mcp

import "toolgate.example/toolgate/internal/protocol/wire"

// NewStream implements wire.ResponseProtocol.
func (Protocol) NewStream(setup wire.StreamSetup) wire.Stream {
	var share wire.Stream
	var messages *Stream // nil if no rule reads them
	if setup.Messages != nil {
		messages = NewStream(setup.Client, *setup.Messages)
		share.Messages = messages
	}
	share.Unanswered = func() []int {
		var indexes []int
		for i := range setup.Client.Requests {
			if messages == nil || !messages.Answered(i) {
				indexes = append(indexes, i)
			}
		}
		return indexes
	}
	return share
}
