package wire

import (
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A Part is one thing in a response for the rules to judge: the calls that a
// model has just completed, one result, or one listed tool.
type Part struct {
	Stage decision.Stage
	tool.Message
	// Path points at the part in its event, for an edit.
	Path string
	// Origin is the place of a proposal, where each call is a part of its own.
	Origin *Origin

	// Of a result.
	Request int                // the index of its call among the client's requests
	Stored  *tool.StoredResult // what a repeat of the call is answered with
	Missing bool               // the response ended without it
}
