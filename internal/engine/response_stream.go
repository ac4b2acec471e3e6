package engine

import (
	"context"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/policy/decision"
)

// events is a body that is read event by event.
type events struct {
	gate    *stream.Gate       // cuts it into events, and holds their bytes
	reader  *protocol.Response // finds what the rules judge in each
	reviser *protocol.Reviser  // nil unless blocked calls get stand-ins
	told    int                // the findings that stand-ins have brought to the client

	data      string             // of the present event; empty between two
	workspace httpbody.Workspace // for what it is decoded into

	argumentBytes int  // as the reader last counted them
	advanced      bool // the present chunk brought arguments, or ended a hold
	rewritten     bool // some event was changed or dropped
	stopped       bool // it has been given its last events
}

func (r *Response) newEvents(media stream.Media, isBulk bool) *events {
	e := &events{gate: r.newGate(media, isBulk), reader: protocol.NewResponse(&r.exchange.Client, r.readerOptions())}
	if r.standsIn() {
		e.reviser = r.newReviser(e)
	}
	return e
}

// feedStream judges the events that a chunk completes, and has the gate release those that may leave.
func (r *Response) feedStream(ctx context.Context, chunk []byte, last bool) {
	r.readEvents(ctx, chunk, last)
	r.updateHold()
	if last || r.events.stopped {
		r.finish(ctx)
		return
	}
	r.releaseOwnBytes()
}

// readEvents ends the stream at the first event that may not pass.
func (r *Response) readEvents(ctx context.Context, chunk []byte, last bool) {
	e := r.events
	e.gate.Write(chunk, last)
	for !e.stopped {
		if err := r.abandoned(ctx); err != nil {
			r.abandonStream(err)
			return
		}
		event, isWhole, err := r.nextEvent()
		if err != nil {
			r.refuseStream(err)
			return
		}
		if !isWhole {
			break
		}
		r.readEvent(ctx, event)
	}
	if e.stopped {
		return
	}
	if last {
		step, err := e.reader.End(e.gate.Framing())
		r.takeStep(ctx, step, err)
		return
	}
	if err := r.checkHoldSize(); err != nil {
		r.refuseStream(err)
	}
}

// nextEvent reports false if no event is whole.
func (r *Response) nextEvent() (stream.Event, bool, error) {
	event, isWhole, err := r.events.gate.Next()
	if limit := r.engine.options.MaxBody; len(event.Data) > limit {
		err = overLimit(limit)
	}
	return event, isWhole, err
}

func (r *Response) readEvent(ctx context.Context, event stream.Event) {
	e := r.events
	e.workspace = r.workspace(ctx)
	defer e.workspace.Release()
	step, err := e.reader.Read(event, e.gate.Framing(), &e.workspace)
	if count := e.reader.ArgumentBytes(); count != e.argumentBytes {
		e.argumentBytes = count
		e.advanced = true
	}
	e.data = event.Data
	r.takeStep(ctx, step, err)
	e.data = ""
}

// takeStep judges what an event brings, and then does with it as the step says.
func (r *Response) takeStep(ctx context.Context, step protocol.Step, readErr error) {
	if err := r.abandoned(ctx); err != nil {
		r.abandonStream(err)
		return
	}
	earlier := len(r.decision.Findings)
	edits, passes := r.judgeParts(ctx, step.Parts)
	if err := r.abandoned(ctx); err != nil && len(r.proposals.unsent) > 0 { // the client left during a wait
		r.abandonStream(err)
		return
	}
	if !passes {
		isWhole := readErr == nil && step.Action == protocol.Release
		r.block(r.decision.Findings[earlier:], isWhole)
		return
	}
	if readErr != nil {
		r.refuseStream(readErr)
		return
	}
	e := r.events
	if data, changed := e.reader.Apply(edits); changed {
		e.gate.Rewrite(data)
		e.rewritten = true
	}
	if step.Action == protocol.PassAhead && !r.clientIsWaiting() {
		step.Action = protocol.Hold
	}
	if e.reviser != nil && step.Action == protocol.Release && !r.revise() {
		r.endStream()
		return
	}
	e.apply(step.Action)
}

// apply does with the present event what the reader says.
func (e *events) apply(action protocol.Action) {
	switch action {
	case protocol.Release:
		e.gate.Release()
		e.reader.Released()
		e.advanced = true
	case protocol.PassAhead:
		e.gate.PassAhead()
	case protocol.Withhold:
		e.gate.DropHeld()
		e.gate.Drop()
		e.advanced = true
		e.rewritten = true
	case protocol.Fail: // the call will never be whole, and the client must learn the true cause
		e.gate.DropHeld()
		e.gate.Release()
		e.gate.Close()
		e.stopped = true
	default:
		e.gate.Hold()
	}
}

// block ends the stream at an event that the rules refuse. Only in a batch's
// results do the other events go on: each line answers a request of its own.
func (r *Response) block(findings []decision.Finding, eventIsWhole bool) {
	e := r.events
	isLineOfFile := eventIsWhole && !r.whole && !r.exchange.Offers && e.gate.Framing() == stream.JSON && e.gate.Held() == 0
	if !isLineOfFile {
		r.endStream()
		return
	}
	line, isBatch := protocol.DenyBatchLine(e.data, r.denialFor(findings))
	if !isBatch {
		r.endStream()
		return
	}
	e.gate.Rewrite(line)
	e.apply(protocol.Release)
}

// refuseStream ends the stream for a cause that is no policy's.
func (r *Response) refuseStream(err error) {
	r.refuse(err)
	r.endStream()
}

// endStream drops what is held, and ends the stream in the caller's protocol.
func (r *Response) endStream() {
	e := r.events
	e.stopped = true
	d := r.ending()
	ending, isError := e.reader.Stop(r.denial(d), e.gate.Framing(), r.explains(&d))
	e.gate.End(ending, isError)
}

// takeReleased returns the bytes of a stream that may leave now.
func (r *Response) takeReleased() stream.Spool {
	if r.events == nil || r.whole {
		return stream.Spool{}
	}
	r.forgetSent()
	return r.events.gate.Take()
}

// withReleased gives a stream's release its body. In shadow the upstream's bytes have left already.
func (r *Response) withReleased(release Release) Release {
	released := r.takeReleased()
	if r.shadow {
		return Release{}
	}
	if released.Len() > 0 {
		release.Body = released.Bytes()
	}
	return release
}
