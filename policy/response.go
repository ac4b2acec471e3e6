package policy

import (
	"context"
	"net/http"
	"time"

	"toolgate.example/toolgate/internal/engine"
)

// A Response judges one response as it arrives. Call Headers, and then Feed or
// Abort as its Reading says. It is for one goroutine.
type Response engine.Response

// Resume takes up the exchange that a decision's Ticket stands for. The engine
// need not be the one that issued it.
func (e *Engine) Resume(ticket string) *Response { return (*Response)(e.inner().Resume(ticket)) }

// A Head is the start of a response.
type Head struct {
	Status  int
	Header  http.Header // with canonical keys
	HasBody bool
	// Unreached says that the proxy made this response itself, and knows that
	// the upstream never got the request.
	Unreached bool
	// BrokenOff says that the status may be the proxy's word for a timeout or a
	// reset, and so proves nothing about the handler.
	BrokenOff bool
	// Hidden, if set, says why the proxy cannot show the body, and what to change.
	Hidden string
}

// A Reading says what to do with a response's body.
type Reading int

// The readings.
const (
	// Refuse: send the Release in place of the whole response.
	Refuse = Reading(engine.Refuse)
	// Pass: the body needs no look.
	Pass = Reading(engine.Pass)
	// ReadWhole: feed the body, and hold the headers back until the last
	// Feed, which releases all of it and may change them.
	ReadWhole = Reading(engine.ReadWhole)
	// ReadStream: let the headers go, without content-length. Feed each chunk,
	// and send on only what is released.
	ReadStream = Reading(engine.ReadStream)
)

// A Release is what may go to the client now.
type Release struct {
	Body []byte // valid until the next Feed
	// Status, if set, replaces the upstream's.
	Status int
	// Header is set over the upstream's, and a nil value removes one. The
	// caller sees to content-length.
	Header http.Header
}

// Headers says what to do with the body. With [Pass], the Release may still
// have headers to add.
func (r *Response) Headers(ctx context.Context, head Head) (Reading, Release) {
	reading, release := r.inner().Headers(ctx, engine.Head(head))
	return Reading(reading), Release(release)
}

// Feed takes the next bytes of the body, and returns what may leave now. After
// a block, the rest is swallowed. A Feed before Headers is a block, and so is
// one whose ctx has ended.
func (r *Response) Feed(ctx context.Context, chunk []byte, last bool) Release {
	return Release(r.inner().Feed(ctx, chunk, last))
}

// Deadline is when the present hold ends, if anything is held. Each new byte of
// a call's arguments moves it on.
func (r *Response) Deadline() (time.Time, bool) { return r.inner().Deadline() }

// Expire drops what is held past its deadline, and returns the error to send.
func (r *Response) Expire(ctx context.Context) Release { return Release(r.inner().Expire(ctx)) }

// Abort says that the exchange ended early. What is held is dropped.
func (r *Response) Abort(ctx context.Context) { r.inner().Abort(ctx) }

// Decision is the verdict on what has come so far. It has the request's id.
func (r *Response) Decision() Decision { return r.inner().Decision() }

func (r *Response) inner() *engine.Response { return (*engine.Response)(r) }
