package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A Response judges one response as it arrives. Call Headers, and then Feed or
// Abort as its Reading says. It is for one goroutine.
type Response struct {
	engine      *Engine
	exchange    Exchange
	exchangeErr error // why the exchange is of no use
	pack        *pack.Pack
	head        Head
	decision    decision.Decision

	hasHead bool // Headers has been called
	shadow  bool // every byte leaves at once, whatever is found
	whole   bool // the body is buffered, and then judged
	over    bool // nothing more is judged

	body   []byte  // as far as it is buffered
	events *events // nil for a direct call's result
	hold   hold
	outbox outbox
	filter *resultFilter // nil unless the body is redacted

	proposals proposalState
	recorded  recorded

	session *sseSession // if the body is the stream of an HTTP+SSE session

	argumentBytes int  // of the calls in the decision
	inLedger      bool // a reported call should be there
	callClosed    bool // the ledger has been told how the call ended
}

// Respond begins to judge the response to a request that was allowed.
func (e *Engine) Respond(exchange Exchange) *Response { return e.respond(exchange, nil) }

// Resume is [Engine.Respond] for an exchange that came as a ticket. The engine
// need not be the one that issued it.
func (e *Engine) Resume(ticket string) *Response { return e.respond(parseTicket(ticket)) }

func (e *Engine) respond(exchange Exchange, err error) *Response {
	r := &Response{engine: e, exchange: exchange, exchangeErr: err, pack: e.packForResponse(exchange.Pack)}
	if r.pack != nil {
		r.pack = r.pack.Layer(exchange.Baseline.Judges)
	}
	if exchange.kept != nil {
		r.pack = exchange.kept.pack
	}
	r.decision = decision.Decision{ID: exchange.ID, Stage: exchange.stage(), Caller: cmp.Or(exchange.Caller, exchange.Baseline.Caller)}
	switch {
	case err != nil:
		r.decision.ID = rand.Text()
	case !exchange.ReadsResponse():
	case r.pack == nil:
		r.exchangeErr = errors.New("the pack that judged its request is not loaded here; give every replica the same packs")
	default:
		r.decision.Pack = r.pack.Label()
		r.shadow = exchange.Store == "" && (!exchange.Holds || r.pack.Shadow())
	}
	return r
}

// abandoned returns an error once nobody waits for the verdict, so that the
// work stops. A call that is in the ledger is read to its end, to record its effect.
func (r *Response) abandoned(ctx context.Context) error {
	isAwaited := ctx.Err() == nil && r.proposals.sendErr == nil
	if isAwaited || r.exchange.Store != "" {
		return nil
	}
	return tool.Unreadable("its check was cancelled, or timed out")
}

func unavailable(cause string) error {
	return tool.Errorf(decision.ResponseUnavailable, "the response cannot be judged: %s", cause)
}

// Abort says that the exchange ended early. What is held is dropped.
func (r *Response) Abort(ctx context.Context) {
	if !r.over && r.hold.isActive() && !r.callClosed {
		r.refuse(tool.Unreadable("it ended before it was whole"))
	}
	r.finish(ctx)
	r.endFilter()
}

// Decision is the verdict on what has come so far. It has the request's id.
func (r *Response) Decision() decision.Decision {
	d := r.decision
	if r.filter != nil {
		d.Edits = r.filter.editor.edits(r.filter.shadow)
	}
	setVerdict(&d)
	if len(d.Details.HiddenTools) > 0 && d.Effect == "" && !r.events.stopped {
		d.Verdict = decision.Allow // a tool that is left out is no refusal of the listing
	}
	return d
}

// stop ends the response with an error, and drops what is held. A stream's
// error event stays in its gate.
func (r *Response) stop(ctx context.Context, err error) Release {
	if r.over {
		return Release{}
	}
	r.refuse(err)
	if !r.isStreaming() {
		r.finish(ctx)
		return r.denialRelease()
	}
	r.endStream()
	r.finish(ctx)
	return Release{}
}

// finish closes the exchange, once.
func (r *Response) finish(ctx context.Context) {
	if r.over {
		return
	}
	r.over = true
	r.exchange.kept.release()
	r.outbox.close()
	r.refundUnsent()
	r.closeSession()
	r.closeUnansweredCall(ctx)
	if r.filter == nil || r.filter.ended {
		r.audit()
	}
}

func (r *Response) workspace(ctx context.Context) httpbody.Workspace {
	return httpbody.NewWorkspace(ctx, r.engine.decoding.ReserveResponse())
}
