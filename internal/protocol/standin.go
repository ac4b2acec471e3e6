package protocol

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// StandInName is the tool that is called in place of a blocked one.
const StandInName = wire.StandInName

// A Reviser puts stand-ins in the place of a response's blocked calls.
//
// The vendors' writers know only the usual shapes, and are not trusted. From
// the first block on, a second reader reads all that the client gets. Events
// leave only if it finds in them the calls that passed, stand-ins, and no other.
type Reviser struct {
	upstream *Response
	gate     *stream.Gate
	standIns *wire.StandIns
	client   *Response // the second reader; nil until it is needed
	reasons  *reasons  // nil unless they are given as text too

	passed  map[callDigest]int // the readings that have passed, and are still held
	written map[string]bool    // the arguments of the stand-ins
	blocked int
}

type callDigest [sha256.Size]byte

func digestOf(call *tool.Call) callDigest {
	return sha256.Sum256(fmt.Appendf(nil, "%q %q %s", call.Name, call.OtherNames, call.JSON))
}

// NewReviser has a reader that has read nothing yet give each call as a part of
// its own. Each of these then needs [Reviser.Pass] or [Reviser.Block].
func NewReviser(upstream *Response, gate *stream.Gate) *Reviser {
	v := &Reviser{
		upstream: upstream,
		gate:     gate,
		standIns: wire.NewStandIns(),
		passed:   map[callDigest]int{},
		written:  map[string]bool{},
	}
	upstream.reviser = v
	upstream.assembler.TracksOrigins = true
	gate.KeepTranscript()
	return v
}

// appendParts adds a part for each call that is more than a repeat.
func (v *Reviser) appendParts(parts []Part, proposals []wire.Proposal) []Part {
	for i := range proposals {
		proposal := &proposals[i]
		if len(proposal.Readings) == 0 {
			v.standIns.AddRepeat(&proposal.Origin)
			continue
		}
		parts = append(parts, Part{Stage: decision.StageProposal, Message: tool.Message{Calls: proposal.Readings}, Origin: &proposal.Origin})
	}
	return parts
}

// Pass notes that a call may leave.
func (v *Reviser) Pass(part *Part) {
	v.standIns.Add(part.Origin, nil)
	for i := range part.Calls {
		v.passed[digestOf(&part.Calls[i])]++
	}
}

// Block notes that a call needs a stand-in, and reports whether it can have one.
func (v *Reviser) Block(part *Part, denial *Denial) bool {
	hasPlace := part.Origin.InPieces || part.Origin.Write != nil
	if !hasPlace || v.blocked == tool.MaxCalls {
		return false
	}
	standIn := wire.NewStandIn(part.Calls[0].Name, denial)
	v.standIns.Add(part.Origin, standIn)
	v.written[standIn.Arguments] = true
	v.blocked++
	if v.reasons != nil {
		v.reasons.untold = append(v.reasons.untold, denial.Reason())
	}
	return true
}

// HasBlocked reports whether the response differs from the upstream's.
func (v *Reviser) HasBlocked() bool { return v.blocked > 0 }

// Revise puts the stand-ins into the events that the gate is about to release.
// If it reports false, they must not leave.
func (v *Reviser) Revise() bool {
	defer v.standIns.Released()
	defer clear(v.passed)
	if !v.HasBlocked() {
		return true
	}
	if v.client == nil && !v.catchUp() {
		return false
	}
	revised, ok := v.rewriteHeld()
	if !ok || !v.verify(revised) {
		return false
	}
	v.gate.ReplaceHeld(revised)
	return true
}

// catchUp starts the second reader on what has left already: the client joins new pieces to that.
func (v *Reviser) catchUp() bool {
	transcript := v.gate.TakeTranscript()
	if transcript == nil {
		return false
	}
	a := &v.upstream.assembler
	v.client = NewResponse(&Client{Aliases: a.Aliases, OtherNames: a.OtherNames}, ResponseOptions{Proposals: true, Limit: a.Limit})
	for frame, err := range v.gate.Frames(transcript) {
		if err != nil {
			return false
		}
		if _, err := v.client.Read(frame.Event, v.gate.Framing(), nil); err != nil {
			return false
		}
	}
	return true
}

func (v *Reviser) rewriteHeld() (*stream.Spool, bool) {
	revised := new(stream.Spool)
	for frame, err := range v.gate.Frames(v.gate.Unreleased()) {
		data, ok := v.rewriteFrame(frame)
		if err != nil || !ok {
			return nil, false
		}
		revised.Append(data)
	}
	return revised, true
}

func (v *Reviser) rewriteFrame(frame stream.Frame) ([]byte, bool) {
	event, err := v.upstream.open(frame.Event, v.gate.Framing())
	if err != nil {
		return nil, false
	}
	data, err := strictjson.ParseLenient(event.Data)
	if err != nil { // a marker, or a comment
		return frame.Bytes, true
	}
	events, isChanged := v.rewriteEvent(event, data)
	if v.reasons != nil && v.gate.Framing() == stream.SSE {
		text := v.reasons.ahead(v.upstream.assembler.Format, data)
		events = slices.Concat(text, events)
		isChanged = isChanged || text != nil
	}
	if !isChanged {
		return frame.Bytes, true
	}
	if envelope := v.upstream.envelope(v.gate.Framing()); envelope != nil {
		for i := range events {
			events[i] = envelope.Wrap(events[i])
		}
	}
	return v.gate.Reframe(frame, events)
}

func (v *Reviser) rewriteEvent(event stream.Event, data wire.Value) ([]stream.Event, bool) {
	replaced, hasWhole := v.standIns.ReplaceWhole(data)
	if writer, ok := v.upstream.assembler.Format.(wire.PieceWriter); ok {
		if hasWhole {
			data = wire.Value{Raw: replaced}
			event.Data = replaced
		}
		if events, hasPieces := writer.ReplacePieces(event, data, v.standIns); hasPieces {
			return events, true
		}
	}
	return wire.Rewritten(event, replaced), hasWhole
}

// verify reads revised frames as the client would. It also has the turn follow
// them in place of the upstream's, since a later block may have to end it.
func (v *Reviser) verify(revised *stream.Spool) bool {
	framing := v.gate.Framing()
	turn := &v.upstream.turn
	turn.forgetUnsent()
	for frame, err := range v.gate.Frames(revised) {
		step, readErr := v.client.Read(frame.Event, framing, nil)
		isRegular := step.Action != Withhold && step.Action != Fail
		if err != nil || readErr != nil || !isRegular || !v.expects(step.Parts) {
			return false
		}
		event, _ := v.client.open(frame.Event, framing) // Read has just opened it
		turn.note(v.upstream.assembler.Format, event, Hold)
	}
	if v.client.assembler.Holding() { // the upstream's reader is not, so the stream has ended
		step, err := v.client.End(framing)
		if err != nil || !v.expects(step.Parts) {
			return false
		}
	}
	return len(v.passed) == 0
}

// expects reports whether each call is a stand-in or has passed, and ticks those off.
func (v *Reviser) expects(parts []Part) bool {
	for i := range parts {
		for _, call := range parts[i].Calls {
			digest := digestOf(&call)
			switch {
			case v.passed[digest] > 1:
				v.passed[digest]--
			case v.passed[digest] == 1:
				delete(v.passed, digest)
			case !v.isStandIn(&call):
				return false
			}
		}
	}
	return true
}

func (v *Reviser) isStandIn(call *tool.Call) bool {
	asText := wire.At(wire.Value{Raw: call.JSON}, "input").Text() // as a free-form call has them
	return call.Name == StandInName && (v.written[call.JSON] || v.written[asText])
}
