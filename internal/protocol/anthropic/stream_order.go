package anthropic

import (
	"slices"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
)

// A blockOrder is a message as Anthropic's SDKs build it. They append each
// block, whatever index it declares, and give a piece to the block that stands
// at the piece's index.
type blockOrder struct {
	count      int
	calls      map[int]*wire.Block // by position
	label      string              // of the first block's start
	isUnclear  bool                // clients would count the blocks differently
	isAfterCut bool                // the last block was taken out as incomplete
}

// add appends a block. call is nil if it is no call that the client runs.
func (o *blockOrder) add(call *wire.Block) {
	if call != nil {
		if o.calls == nil {
			o.calls = map[int]*wire.Block{}
		}
		o.calls[o.count] = call
	}
	o.count++
}

func (o *blockOrder) removeLast() {
	o.count--
	delete(o.calls, o.count)
}

// misleads reports whether a piece for the call that declared an index could
// make another call in the SDKs. meant is nil if none declared it.
func (o *blockOrder) misleads(index int, meant *wire.Block) bool {
	found := o.calls[index]
	goesToText := found == nil && index < o.count && meant != nil && !meant.Hosted
	switch {
	case o.isUnclear, goesToText:
		return true
	case found == nil, found == meant:
		return false
	case found.Index != index, meant == nil:
		return true
	}
	// The index is used again. That is harmless if the pieces run together into
	// no JSON, or if the new call is judged under the earlier names too.
	isUnjudged := func(name string) bool { return !slices.Contains(meant.Names, name) }
	return !found.HadPieces() && slices.ContainsFunc(found.Names, isUnjudged)
}

// beforeError completes an empty block of text, if the client has none. Claude Code
// takes an error that comes before any for a broken stream, and asks again.
func (r *callReader) beforeError() []stream.Event {
	if r.Format != (Messages{}) || !r.hasStarted || r.hasText || r.order.isUnclear {
		return nil
	}
	return []stream.Event{textStart(r.heldFrom), blockStop(r.heldFrom)}
}
