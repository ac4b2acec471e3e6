package engine

import (
	"context"
	"time"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/stream"
)

// events is a body that is read event by event.
type events struct {
	gate   *stream.Gate       // cuts it into events, and holds their bytes
	reader *protocol.Response // finds what the rules judge in each

	workspace httpbody.Workspace // for what the present event is decoded into

	rewritten bool // some event was changed
	stopped   bool // it has been given its last events
}

func (r *Response) newEvents(media stream.Media, isBulk bool) *events {
	x := &r.exchange
	mayBeFile := !x.Offers && len(x.Requests) == 0
	e := &events{gate: stream.New(media, mayBeFile), reader: protocol.NewResponse(&x.Client, r.readerOptions())}
	if isBulk {
		e.gate.ExpectBulk()
	}
	return e
}

// feedStream judges the events that a chunk completes, and returns those that may leave.
func (r *Response) feedStream(ctx context.Context, chunk []byte, last bool) Release {
	r.readEvents(ctx, chunk, last)
	gate := r.events.gate
	r.outbox.moveTo(gate)
	released := r.events.take()
	switch {
	case gate.Size() == 0:
		r.heldSince = time.Time{}
	case r.heldSince.IsZero() || len(released) > 0:
		r.heldSince = r.engine.options.Now()
	}
	if last || r.events.stopped {
		r.finish(ctx)
	}
	return Release{Body: released}
}

// readEvents ends the stream at the first event that may not pass.
func (r *Response) readEvents(ctx context.Context, chunk []byte, last bool) {
	gate := r.events.gate
	limit := r.engine.options.MaxBody
	gate.Write(chunk, last)
	for !r.events.stopped {
		event, isWhole, err := gate.Next()
		if len(event.Data) > limit {
			err = overLimit(limit)
		}
		if err != nil {
			r.takeStep(ctx, protocol.Step{}, err)
			return
		}
		if !isWhole {
			break
		}
		r.readEvent(ctx, event)
	}
	switch {
	case r.events.stopped:
	case last:
		step, err := r.events.reader.End(gate.Framing())
		r.takeStep(ctx, step, err)
	case gate.Held()+gate.Partial() > limit:
		r.takeStep(ctx, protocol.Step{}, overLimit(limit))
	}
}

func (r *Response) readEvent(ctx context.Context, event stream.Event) {
	workspace := &r.events.workspace
	*workspace = r.workspace(ctx)
	defer workspace.Release()
	step, err := r.events.reader.Read(event, r.events.gate.Framing(), workspace)
	r.takeStep(ctx, step, err)
}

// takeStep judges what an event brings, and then does with it as the step says.
func (r *Response) takeStep(ctx context.Context, step protocol.Step, err error) {
	e := r.events
	edits, passes := r.judgeParts(ctx, step.Parts)
	if passes && err != nil {
		r.refuse(err)
	}
	if !passes || err != nil {
		r.endStream()
		return
	}
	if data, changed := e.reader.Apply(edits); changed {
		e.gate.Rewrite(data)
		e.rewritten = true
	}
	e.apply(step.Action)
}

// apply does with the present event what the reader says.
func (e *events) apply(action protocol.Action) {
	switch action {
	case protocol.Release:
		e.gate.Release()
		e.reader.Released()
	case protocol.Hold:
		e.gate.Hold()
	case protocol.PassAhead:
		e.gate.PassAhead()
	case protocol.Withhold:
		e.gate.DropHeld()
		e.gate.Drop()
		e.rewritten = true
	case protocol.ReleaseOnly:
		e.gate.DropHeld()
		e.gate.Release()
		e.reader.Released()
		e.rewritten = true
	case protocol.Fail: // the call will never be whole, and the client must learn the true cause
		e.gate.DropHeld()
		e.gate.Release()
		e.gate.Close()
		e.stopped = true
	}
}

func (e *events) take() []byte {
	released := e.gate.Take()
	return released.Bytes()
}

// endStream drops what is held, and ends the stream in the caller's protocol.
func (r *Response) endStream() {
	e := r.events
	e.stopped = true
	d := r.Decision()
	e.gate.End(e.reader.Stop(r.denial(d), e.gate.Framing(), r.explains(&d)))
}
