package protocol

import (
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
)

// Grammar gives a test a reader that no pool shares.
var Grammar = grammar

// ReadEveryEvent turns the fast path for runs of text off.
func (r *Response) ReadEveryEvent() { r.assembler.TextShapes = nil }

// Skips reports whether an event would take that path.
func (r *Response) Skips(event stream.Event) bool { return r.assembler.ContinuesText(event) }

// UntrustedAndFormat is what a reader has learnt, beside its calls and its turn.
func (r *Response) UntrustedAndFormat() (bool, wire.Format) { return r.vendor.Ran, r.format() }
