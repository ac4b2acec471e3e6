package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/stream"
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

// Headers says what to do with the body. With [Pass], the Release may still
// have headers to add.
func (r *Response) Headers(ctx context.Context, head Head) (Reading, Release) {
	if r.hasHead || r.over {
		return r.refuseHead(ctx, "Headers was called twice, or after the body")
	}
	r.head = head
	r.hasHead = true
	if head.Status < http.StatusContinue {
		return r.refuseHead(ctx, "its Head has no status")
	}
	holdProbe(ctx, r.exchange.ProbeHold)
	r.filter = r.newFilter()
	reading, release := r.chooseReading(ctx)
	if r.filter != nil {
		reading, release = r.beginFilter(ctx, reading, release)
	}
	return reading, r.withProbeStatus(release)
}

func (r *Response) chooseReading(ctx context.Context) (Reading, Release) {
	if release, ok := r.ownMetadata(); ok {
		return Refuse, release // no denial: toolgate's OAuth metadata replaces the response
	}
	if err := r.renewMark(ctx, nil); err != nil {
		r.refuse(err)
		r.finish(ctx)
		return Refuse, r.denialRelease()
	}
	r.listenIfEvents()
	x := &r.exchange
	head := &r.head
	if r.exchangeErr != nil && (head.succeeded() || x.Redacts != "") && head.HasBody {
		return r.refuseHead(ctx, r.exchangeErr.Error())
	}
	if r.exchangeErr != nil || !x.readsBody() || (!r.pack.Enabled() && x.Store == "") {
		r.over = true
		return Pass, Release{}
	}
	if !head.succeeded() || !head.HasBody {
		return r.readWithoutResult(ctx)
	}
	media := stream.MediaOf(head.Header)
	isFile := media == stream.MediaBinary && x.Tool == "" && !x.Offers && len(x.Requests) == 0
	switch {
	case isFile || (head.Hidden != "" && x.Optional):
		r.finish(ctx)
		return Pass, Release{Header: r.effectHeader()}
	case head.Hidden != "":
		return r.refuseHead(ctx, head.Hidden)
	}

	isBulk := media == stream.MediaJSON && r.mayFlow() && protocol.PathReturnsBulk(x.Path)
	if x.Tool == "" {
		r.events = r.newEvents(media, isBulk)
	}
	r.whole = x.Tool != "" || head.isCompressed() || (!isBulk && !r.expectsOverflow() && x.isOneAnswer(media))
	if r.whole && !r.shadow {
		return ReadWhole, Release{}
	}
	return ReadStream, Release{}
}

// readWithoutResult is for an error, and for a response that has no body.
func (r *Response) readWithoutResult(ctx context.Context) (Reading, Release) {
	x := &r.exchange
	head := &r.head
	failed := !head.succeeded()
	if failed && x.ErrorBodies && head.HasBody && !head.Unreached && head.Hidden == "" {
		r.whole = true
		return ReadWhole, Release{}
	}
	if x.Tool != "" || (failed && x.Store != "") {
		release := r.finishResult(ctx, tool.Result{}, nil)
		if release.Status != 0 {
			return Refuse, release
		}
	}
	r.finish(ctx)
	return Pass, Release{Header: r.effectHeader()}
}

// isOneAnswer reports whether a body can wait for its end, so that a denial gets its status.
func (x *Exchange) isOneAnswer(media stream.Media) bool {
	switch {
	case media == stream.MediaJSON: // JSON is a stream only if the path asks for one
		return !protocol.PathStreams(x.Path)
	case len(x.Requests) > 0:
		return media != stream.MediaSSE && !x.Streams
	default:
		return media == stream.MediaOther && x.Offers && !x.Streams
	}
}

func (r *Response) refuseHead(ctx context.Context, cause string) (Reading, Release) {
	r.refuse(unavailable(cause))
	r.finish(ctx)
	if r.shadow {
		return Pass, Release{}
	}
	return Refuse, r.denialRelease()
}

// Feed takes the next bytes of the body, and returns what may leave now. After
// a block, the rest is swallowed.
func (r *Response) Feed(ctx context.Context, chunk []byte, last bool) Release {
	if r.filter != nil {
		return r.feedFilter(ctx, chunk, last)
	}
	return r.feedJudge(ctx, chunk, last)
}

func (r *Response) feedJudge(ctx context.Context, chunk []byte, last bool) Release {
	release := r.withReleased(r.feed(ctx, chunk, last))
	switch {
	case r.shadow:
		return Release{Body: chunk}
	case r.whole: // the headers have waited
		return r.withProbeStatus(release)
	default:
		return release
	}
}

// FeedSpooled is [Response.Feed] after [ReadStream], for a front end that can
// send a call piece by piece. It leaves what was held compressed.
func (r *Response) FeedSpooled(ctx context.Context, chunk []byte, last bool) stream.Spool {
	if r.filter != nil {
		return stream.SpoolOf(r.feedFilter(ctx, chunk, last).Body)
	}
	r.feed(ctx, chunk, last)
	released := r.takeReleased()
	if r.shadow {
		return stream.SpoolOf(chunk)
	}
	return released
}

// feed returns the release of a body that is judged whole. That of a stream stays in its gate.
func (r *Response) feed(ctx context.Context, chunk []byte, last bool) (release Release) {
	defer r.dropBuffers()
	defer func() {
		if recover() != nil {
			release = r.stop(ctx, panicError(r.decision.ID))
		}
	}()
	if !r.over && r.hasHead {
		if err := r.renewMark(ctx, chunk); err != nil {
			return r.stop(ctx, err)
		}
	}
	if r.shadow { // its bytes leave as they come in any case
		r.overflowJudge(len(chunk))
	}
	deadline, holding := r.Deadline()
	switch {
	case r.over:
		return Release{}
	case !r.hasHead:
		return r.stop(ctx, unavailable("Feed was called before Headers"))
	case holding && r.engine.options.Now().After(deadline):
		return r.stop(ctx, r.stalled())
	case r.whole:
		return r.feedWhole(ctx, chunk, last)
	default:
		r.feedStream(ctx, chunk, last)
		return Release{}
	}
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

// dropBuffers frees what a response that is over has read. Its front end may
// keep it for minutes yet, while the rest of the body is swallowed.
func (r *Response) dropBuffers() {
	if !r.over {
		return
	}
	r.body = nil
	if r.events == nil {
		return
	}
	r.events.reader = nil
	r.events.reviser = nil
	r.events.gate.Close()
	if r.whole {
		r.events.gate.Take()
	}
}

func (r *Response) workspace(ctx context.Context) httpbody.Workspace {
	return httpbody.NewWorkspace(ctx, r.engine.decoding.ReserveResponse())
}

// denial is a decision on the response, with all that its reply needs.
func (r *Response) denial(d decision.Decision) *protocol.Denial {
	denial := &protocol.Denial{Decision: d, Client: r.exchange.Client}
	concealDecision(r.pack, &denial.Decision)
	if r.pack != nil && d.Stage == decision.StageProposal && d.Code.Status() == http.StatusForbidden {
		denial.StatusOverride = r.pack.DenyStatus()
	}
	return denial
}

// denialFor is the denial of one part, which has only these findings.
func (r *Response) denialFor(findings []decision.Finding) *protocol.Denial {
	d := r.decision
	d.Findings = findings
	setVerdict(&d)
	return r.denial(d)
}

// explains reports whether the model is told the reason as text. That leaves
// out toolgate's own faults, which the model cannot mend.
func (r *Response) explains(d *decision.Decision) bool {
	return r.pack.Explains() && d.Stage == decision.StageProposal && d.Policy != "" && d.Code != decision.UnreadableResponse
}
