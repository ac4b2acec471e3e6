package policy

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/reply"
	"toolgate.example/toolgate/policy/decision"
)

// A Response judges one response as it arrives. Call Headers, and then Feed or
// Abort as its Reading says. It is for one goroutine.
type Response struct {
	engine   *Engine
	ticket   ticket
	pack     *Pack
	unusable string // why the ticket is of no use
	sight    reply.Sight
	head     Head
	decision Decision

	watching bool      // in shadow: every byte leaves at once, whatever is found
	whole    bool      // the body is gathered, and then judged
	body     []byte    // as far as it is gathered
	events   *events   // nil for a direct call's result
	since    time.Time // when the present hold began
	noted    int       // bytes of arguments in the decision
	inLedger bool      // a reported call should be there
	recorded bool      // the ledger has been told how the call ended
	over     bool      // nothing more is judged
}

// Resume takes up the exchange that [Decision.Ticket] stands for. The engine
// need not be the one that issued it.
func (e *Engine) Resume(ticketText string) *Response {
	r := &Response{engine: e}
	ticketText, probed := strings.CutSuffix(ticketText, probeMark)
	var err error
	r.ticket, err = decodeTicket(ticketText)
	t := &r.ticket
	r.pack = e.packNamed(t.Pack)
	r.decision = Decision{ID: t.ID, Stage: t.stage(), Caller: t.Caller, Wire: t.wire()}
	switch {
	case ticketText == "":
		r.unusable = "ext_proc got no ticket from ext_authz; list envoy.filters.http.ext_authz under its " +
			"metadata_options.forwarding_namespaces.untyped, and turn ext_proc off wherever ext_authz is off"
	case err != nil:
		r.unusable = err.Error()
	case t.reads() && r.pack == nil:
		r.unusable = "the pack that judged its request is not loaded here; give every replica the same packs"
	case t.reads():
		r.decision.Pack = r.pack.label
		r.watching = t.Store == "" && (!t.Holds || r.pack.shadow)
	}
	if t.ID == "" && r.unusable != "" {
		r.decision.ID = rand.Text()
	}
	r.sight = sightOf(ticketText, probed, r.unusable == "")
	return r
}

// Headers says what to do with the body. With [Pass], the Release may still
// have headers to add.
func (r *Response) Headers(ctx context.Context, head Head) (Reading, Release) {
	reading, release := r.begin(ctx, head)
	return reading, r.withSight(release)
}

func (r *Response) begin(ctx context.Context, head Head) (Reading, Release) {
	t := &r.ticket
	media := dialect.MediaOf(head.Header)
	r.head = head
	succeeded := head.Status/100 == 2
	switch {
	case r.unusable != "" && succeeded && head.HasBody:
		return r.refuse(ctx, dialect.Faultf(decision.ResponseUnavailable, "the response cannot be judged: %s", r.unusable))
	case r.unusable != "" || !t.reads() || (!r.pack.enabled && t.Store == ""):
		r.over = true
		return Pass, Release{}
	case !succeeded && t.ErrorBodies && head.HasBody && !head.Unreached && head.Hidden == "":
		r.whole = true
		return ReadWhole, Release{}
	case (!succeeded && (t.Tool != "" || t.Store != "")) || (t.Tool != "" && !head.HasBody):
		if release := r.finishResult(ctx, dialect.Result{}, nil); release.Status != 0 {
			return Refuse, release
		}
		return Pass, Release{Header: r.effectHeader()}
	case !succeeded || !head.HasBody || (t.Tool == "" && media == dialect.MediaBinary && !t.Offers && len(t.Asked) == 0):
		r.finish(ctx)
		return Pass, Release{Header: r.effectHeader()}
	case head.Hidden != "":
		return r.refuse(ctx, dialect.Faultf(decision.ResponseUnavailable, "the response cannot be judged: %s", head.Hidden))
	}
	compressed := dialect.Encoding(head.Header["Content-Encoding"]) != ""
	isBulk := media == dialect.MediaJSON && !compressed && t.Tool == "" && !t.Offers && !t.Messages && dialect.PathReturnsBulk(t.Path)
	if t.Tool == "" {
		r.events = newEvents(r, media)
	}
	if isBulk {
		r.events.gate.ExpectBulk()
	}
	r.whole = t.Tool != "" || compressed || (!isBulk && t.isOneAnswer(media))
	if r.whole && !r.watching {
		return ReadWhole, Release{}
	}
	return ReadStream, Release{}
}

// isOneAnswer reports whether a body can wait for its end, so that a denial gets its status.
func (t *ticket) isOneAnswer(media dialect.Media) bool {
	switch {
	case media == dialect.MediaJSON: // only Gemini streams under this label
		return !dialect.PathStreams(t.Path)
	case len(t.Asked) > 0:
		return media != dialect.MediaSSE && !t.Streams
	default:
		return media == dialect.MediaOther && t.Offers && !t.Streams
	}
}

func (r *Response) refuse(ctx context.Context, fault *dialect.Fault) (Reading, Release) {
	r.object(fault)
	r.finish(ctx)
	if r.watching {
		return Pass, Release{}
	}
	return Refuse, r.denial()
}

// Feed takes the next bytes of the body, and returns what may leave now. After
// a block, the rest is swallowed.
func (r *Response) Feed(ctx context.Context, chunk []byte, last bool) (release Release) {
	defer func() {
		if recover() != nil { // its value may quote the response
			slog.Error("judging a response panicked", "decision_id", r.decision.ID, "stack", string(debug.Stack()))
			release = r.stop(ctx, dialect.Faultf(decision.InternalError, "toolgate failed on this response; its error log has the cause"))
		}
		if r.watching {
			release = Release{Body: chunk}
		} else if r.whole { // the headers have waited
			release = r.withSight(release)
		}
	}()
	deadline, holding := r.Deadline()
	switch {
	case r.over:
		return Release{}
	case holding && r.engine.options.Now().After(deadline):
		return r.Expire(ctx)
	case r.whole:
		return r.gather(ctx, chunk, last)
	}
	return r.stream(ctx, chunk, last)
}

// Deadline is when the present hold ends, if anything is held.
func (r *Response) Deadline() (time.Time, bool) {
	return r.since.Add(r.engine.options.MaxHold), !r.since.IsZero() && !r.over && !r.watching
}

// Expire drops what is held past its deadline, and returns the error to send.
func (r *Response) Expire(ctx context.Context) Release {
	return r.stop(ctx, dialect.Unreadable("a part of it was not whole after "+r.engine.options.MaxHold.String()))
}

// Abort says that the exchange ended early. What is held is dropped.
func (r *Response) Abort(ctx context.Context) {
	if !r.over && !r.since.IsZero() && !r.recorded {
		r.object(dialect.Unreadable("it ended before it was whole"))
	}
	r.finish(ctx)
}

// Decision is the verdict on what has come so far. It has the request's id.
func (r *Response) Decision() Decision {
	d := r.decision
	settle(&d)
	if len(d.Details.HiddenTools) > 0 && d.Effect == "" && !r.events.stopped {
		d.Verdict = decision.Allow // a tool that is left out is no refusal of the listing
	}
	if r.pack != nil && d.Stage == decision.StageProposal && d.Code.Status() == http.StatusForbidden {
		d.Wire.Status = r.pack.denyStatus
	}
	return d
}
