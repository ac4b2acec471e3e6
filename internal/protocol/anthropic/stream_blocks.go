package anthropic

import (
	"errors"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
)

var errCutAmongOthers = errors.New("a call is cut off in the midst of other blocks, and cannot be taken out")

// readMessageStart counts the blocks that a message opens with.
func (r *callReader) readMessageStart(e *event) {
	r.hasStarted = true
	order := &r.order
	// Some clients begin anew at a second start, and some go on.
	order.isUnclear = order.isUnclear || order.count > 0
	for _, block := range r.Get(r.Get(e.Value, "message"), "content").Elements() {
		var call *wire.Block
		if r.Get(block, "type").Text() == "tool_use" {
			call = &wire.Block{Draft: r.NewDraft("", -1)} // it is whole, so no piece is meant for it
		}
		order.add(call)
		order.label = strings.Clone(e.label)
		order.isUnclear = order.isUnclear || r.Event.Irregular
	}
}

func (r *callReader) readBlockStart(e *event, block wire.Value) {
	var call *wire.Block
	kind := r.Get(block, "type").Text()
	if !r.Holding() {
		r.heldFrom = e.index
		r.hasText = r.hasText || kind == "text"
	}
	switch {
	case kind == "tool_use":
		call = r.beginCall(e, block)
	case strings.HasSuffix(kind, "_tool_use"):
		r.blocks.BeginHosted(e.index)
	}
	order := &r.order
	if order.count == 0 {
		order.label = strings.Clone(e.label)
	}
	mayBeSkipped := e.label != order.label || r.Event.Irregular || e.isOtherThan("content_block_start")
	// Only a fallback block, at the same index, follows one that was cut off.
	isUnexpected := order.isAfterCut && (kind != "fallback" || e.index != order.count)
	order.isUnclear = order.isUnclear || mayBeSkipped || isUnexpected
	order.isAfterCut = false
	order.add(call)
}

func (r *callReader) beginCall(e *event, block wire.Value) *wire.Block {
	isReused := r.blocks.At(e.index) != nil
	isAlone := !r.Holding() && !isReused && e.isPlain
	input := r.Get(block, "input")
	call := r.blocks.Begin(e.index, r.Get(block, "id").Text(), "", input)
	names, otherNames := r.namesOf(block)
	for _, name := range names {
		r.Extend(call.Draft, name, "")
	}
	r.AddOtherNames(call.Draft, otherNames)
	// The SDKs let the first piece replace an input of exactly {}, and add it to any other.
	if isReused || (input.Present() && input.Raw != "{}") {
		call.Opening = strings.Clone(input.Raw)
	}
	if isAlone {
		r.lone = call
		r.loneEvents = 1
	}
	return call
}

func (r *callReader) isOfLoneCall(e *event, kind string) bool {
	return r.lone != nil && r.lone.IsOpen() && r.lone.Index == e.index && e.kind == kind && e.isPlain
}

func (r *callReader) readDelta(e *event) {
	delta := r.Get(e.Value, "delta")
	given := r.Get(delta, "partial_json")
	if given.Present() && !given.IsString() {
		r.Fail(wire.ErrSkippedPiece)
	}
	piece := given.Text()
	if piece == "" {
		return
	}
	call := r.blocks.At(e.index)
	isHosted := call != nil && call.Hosted
	deltaType := r.Get(delta, "type").Text()
	// The SDKs skip a piece that has no type, which matters only if the client runs the call.
	hasRightType := deltaType == "input_json_delta" || (deltaType == "" && isHosted)
	hasOtherLabel := r.order.count > 0 && e.label != r.order.label
	switch {
	case e.isOtherThan("content_block_delta") || !hasRightType || hasOtherLabel:
		r.Fail(wire.ErrSkippedPiece)
	case !wire.IsPlainIndex(e.position) || r.order.misleads(e.index, call):
		r.Fail(wire.ErrMisplacedPiece)
	}
	// Pieces that are added to other bytes make no JSON, which the SDK for Go turns into {}.
	if call != nil && call.IsOpen() && call.Opening != "" {
		r.AddWhole(call.Draft, "{}")
	}
	r.blocks.Add(e.index, e.label, "", piece)
}

// readBlockStop finishes a block, unless it has "incomplete": true. The response
// then stopped in the middle of it, or a fallback model took over. The SDKs that
// know the field take the block out of the message, so that the next has its index.
func (r *callReader) readBlockStop(e *event) {
	r.CheckIndex(e.position)
	incomplete := r.Get(e.Value, "incomplete")
	call := r.blocks.At(e.index)
	switch {
	case !incomplete.Present() || incomplete.Raw == "false":
		r.blocks.Finish(e.index)
	case incomplete.Raw != "true": // clients disagree on what it means
		r.order.isUnclear = true
		r.blocks.Finish(e.index)
	case call != nil && call.IsOpen():
		r.withhold(e, call)
	default:
		isSeenByAll := e.isPlain && e.label == r.order.label
		isLast := e.index == r.order.count-1 && r.order.calls[e.index] == nil
		if isSeenByAll && isLast && !r.Holding() {
			r.order.removeLast()
			r.order.isAfterCut = true
		} else {
			r.order.isUnclear = true
		}
	}
}

// withhold drops a partial call with all its events, since a client that does
// not know "incomplete" would run it. Every client then has a message without
// the block. A response that resumes this one sends the call again from its start.
func (r *callReader) withhold(e *event, call *wire.Block) {
	isAllThatIsHeld := r.isOfLoneCall(e, "content_block_stop") && r.loneEvents == r.HeldEvents()
	isLast := r.order.calls[r.order.count-1] == call
	if !isAllThatIsHeld || !isLast {
		r.Fail(errCutAmongOthers)
		return
	}
	r.order.removeLast()
	r.blocks.Withhold(call)
}
