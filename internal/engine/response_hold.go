package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/tool"
)

const (
	// keepAliveInterval is the longest that a client goes without bytes during a hold.
	keepAliveInterval = 10 * time.Second
	// pingDelay is how long a client goes without bytes before the upstream's
	// pings overtake a held call. A short hold thus keeps its events in order.
	pingDelay = time.Second

	// Held events may take this many times MaxBody in memory: some protocols
	// send a call's arguments three times.
	heldPerBody = 4
	// minHeldOnWire is how large held events may be uncompressed, however small MaxBody is.
	minHeldOnWire = heldPerBody * DefaultMaxBody
)

// A hold is the time during which some of a response waits for more of it.
// The zero value is no hold.
type hold struct {
	advancedAt time.Time // when it last came nearer to its end
	quietSince time.Time // when the client last got bytes, or the hold began
}

func (h *hold) isActive() bool { return !h.advancedAt.IsZero() }

// advance starts the hold, or moves its deadline on.
func (h *hold) advance(now time.Time) {
	if !h.isActive() {
		h.quietSince = now
	}
	h.advancedAt = now
}

// Deadline is when the present hold ends unless it advances, if anything is held.
func (r *Response) Deadline() (time.Time, bool) {
	holding := r.hold.isActive() && !r.over && !r.shadow
	return r.hold.advancedAt.Add(r.engine.options.MaxHold), holding
}

// Expire drops what is held past its deadline, and returns the error to send.
func (r *Response) Expire(ctx context.Context) Release { return r.breakOff(ctx, r.stalled()) }

func (r *Response) stalled() error {
	return tool.Unreadable(fmt.Sprintf("a part of it was not whole, and did not grow for %v", r.engine.options.MaxHold))
}

// Shed drops what is held, for want of memory, and returns the error to send.
func (r *Response) Shed(ctx context.Context) Release { return r.breakOff(ctx, tool.ErrOverloaded) }

// Size is the memory that the response keeps, in bytes: what is held, and the
// calls that have been judged.
func (r *Response) Size() int { return r.judgeSize() + r.filter.size() }

func (r *Response) judgeSize() int {
	switch {
	case r.over:
		return 0
	case r.whole:
		return len(r.body)
	case r.hold.isActive():
		return r.keptArguments() + r.events.gate.TranscriptSize() + r.events.gate.Size() + r.events.reader.ArgumentBytes()
	case r.events != nil:
		return r.keptArguments() + r.events.gate.TranscriptSize()
	default:
		return r.keptArguments()
	}
}

// keptArguments counts the copies of calls that have been judged. The decision
// has one, and to explain a later block the reader may need another.
func (r *Response) keptArguments() int {
	if r.argumentBytes > 0 && r.pack.Explains() {
		return 2 * r.argumentBytes
	}
	return r.argumentBytes
}

// Idle reports whether the response is a stream that only listens to a tool
// server. No call is lost if it is cut, and its client opens it again.
func (r *Response) Idle() bool {
	if r.filterIsIdle() {
		return true
	}
	x := &r.exchange
	awaitsAnswer := slices.ContainsFunc(x.Requests, func(request protocol.RPCRequest) bool { return !request.Subscribes() })
	if !x.Messages || awaitsAnswer || r.sessionAwaitsAnswer() || x.Store != "" {
		return false
	}
	return r.isStreaming() && r.events.gate.Framing() == stream.SSE && !r.hold.isActive()
}

// NextKeepAlive is when [Response.Flush] is due to keep the client waiting, if a stream is held.
func (r *Response) NextKeepAlive() (time.Time, bool) {
	return r.hold.quietSince.Add(keepAliveInterval), r.hold.isActive() && r.isStreaming() && !r.shadow
}

func (r *Response) isStreaming() bool { return r.events != nil && !r.whole && !r.over }

// updateHold follows each chunk of a stream. While a call is held, only its
// arguments advance the hold: pings could go on for ever.
func (r *Response) updateHold() {
	e := r.events
	switch {
	case e.gate.Size() == 0:
		r.hold = hold{}
	case e.advanced || e.gate.Held() == 0 || !r.hold.isActive():
		r.hold.advance(r.engine.options.Now())
	}
	e.advanced = false
}

// keepAlive releases bytes that the client ignores, if it has had none for too long.
func (r *Response) keepAlive() {
	due, holding := r.NextKeepAlive()
	if !holding {
		return
	}
	gate := r.events.gate
	now := r.engine.options.Now()
	switch {
	case gate.HasReleased():
		r.hold.quietSince = now
	case !now.Before(due):
		gate.Insert(r.events.reader.KeepAlive(gate.Framing()))
		r.hold.quietSince = now
	}
}

// clientIsWaiting reports whether a hold has kept the client without bytes for a while.
func (r *Response) clientIsWaiting() bool {
	return r.hold.isActive() && r.engine.options.Now().Sub(r.hold.quietSince) >= pingDelay
}

// checkHoldSize bounds the events that are held. The reader bounds the arguments in them.
func (r *Response) checkHoldSize() error {
	gate := r.events.gate
	maxBody := r.engine.options.MaxBody
	maxInMemory := heldPerBody*maxBody + stream.BlockSize
	maxOnWire := max(heldPerBody*maxBody, minHeldOnWire)
	switch {
	case gate.Partial() > maxBody:
		return overLimit(maxBody)
	case gate.Size() > maxInMemory:
		return overLimit(maxInMemory)
	case gate.Held() > maxOnWire:
		return overLimit(maxOnWire)
	default:
		return nil
	}
}

func overLimit(limit int) error {
	return tool.Unreadable(fmt.Sprintf("over %d bytes of it would have to be held; raise --max-body", limit))
}
