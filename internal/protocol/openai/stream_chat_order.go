package openai

import (
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
)

// A chatOrder watches for streams in which one of OpenAI's SDKs would not follow
// the indexes. The SDK for Python keeps choices and calls in lists, and the SDK
// for Go drops a chunk whose id is not the first chunk's.
type chatOrder struct {
	isUnclear  bool // a later piece could land in another call
	hasSeveral bool // some call has an index above 0
	hasCounted bool // some call has an index other than -1

	firstID    string
	hasOtherID bool // the present chunk
	hasDropped bool // a piece came in a chunk with another id
}

func (o *chatOrder) noteChunk(id string, mayBeSkipped bool) {
	if o.firstID == "" && !mayBeSkipped {
		o.firstID = strings.Clone(id)
	}
	o.hasOtherID = id != o.firstID
}

// checkChunk refuses a piece that some client would misplace, or would take
// after it has dropped an earlier one. A server that gives each chunk a new id
// never comes back to the first, and passes.
func (r *chatReader) checkChunk(calls *channel) {
	order := &r.order
	switch {
	case order.isUnclear:
		r.Fail(wire.ErrMisplacedPiece)
	case order.hasOtherID && !order.hasDropped:
		order.hasDropped = true
		calls.leadWith(noCall) // for the client that drops it, the call ends here
	case !order.hasOtherID && order.hasDropped:
		r.Fail(wire.ErrSkippedPiece)
	}
}

// checkPlace checks the index of one entry in a chunk's calls. gap is the last
// index in the chunk that left some out, or 0, and checkPlace returns the new one.
//
// A client that keeps a list appends a call whose index is past the list's end,
// and then raises, unless the same chunk goes on to fill the list. So a stream
// that only counts from 1, as some routers' do, misleads nobody.
func (r *chatReader) checkPlace(choice int, entry wire.Value, gap int) int {
	order := &r.order
	position := r.Get(entry, "index")
	index := wire.Index(position)

	// Python reads -1 as the last call, and other clients as the first. They agree while there is one.
	isMinusOne := position.Raw == "-1"
	isReadAlike := wire.IsPlainIndex(position) || (isMinusOne && !order.hasSeveral)
	namesAnotherCall := isMinusOne && order.hasCounted && r.Get(r.Get(entry, kindFunction), "name").Text() != ""
	fillsGap := gap > 0 && index <= gap
	if !isReadAlike || namesAnotherCall || fillsGap {
		order.isUnclear = true
	}
	order.hasSeveral = order.hasSeveral || index > 0
	order.hasCounted = order.hasCounted || (position.Present() && !isMinusOne)
	if order.isUnclear && r.Holding() {
		r.Fail(wire.ErrMisplacedPiece)
	}

	filled := 0
	if functions := r.findChannel(choice, kindFunction); functions != nil {
		filled = functions.filled
	}
	if index > filled {
		return index
	}
	return gap
}
