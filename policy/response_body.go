package policy

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/reply"
	"toolgate.example/toolgate/policy/decision"
	"toolgate.example/toolgate/policy/internal/ledger"
	"toolgate.example/toolgate/policy/internal/rules"
)

func (r *Response) stream(ctx context.Context, chunk []byte, last bool) Release {
	r.events.feed(ctx, chunk, last)
	gate := r.events.gate
	out := gate.Take()
	switch {
	case gate.Held() == 0:
		r.since = time.Time{}
	case r.since.IsZero() || len(out) > 0:
		r.since = r.engine.options.Now()
	}
	if last || r.events.stopped {
		r.finish(ctx)
	}
	return Release{Body: out}
}

func (r *Response) gather(ctx context.Context, chunk []byte, last bool) Release {
	limit := r.engine.options.MaxBody
	if len(r.body)+len(chunk) > limit {
		return r.stop(ctx, overLimit(limit))
	}
	r.body = append(r.body, chunk...)
	if !last {
		if r.since.IsZero() {
			r.since = r.engine.options.Now()
		}
		return Release{}
	}
	room := r.workroom(ctx)
	defer room.Leave()
	plain, fault := dialect.Decompress(r.head.Header["Content-Encoding"], r.body, limit, room.take)
	var result string
	if fault == nil && r.events == nil {
		result = string(plain)
		fault = room.forTree(result)
	}
	switch {
	case fault == dialect.Overloaded:
		return r.stop(ctx, fault)
	case fault != nil:
		return r.stop(ctx, dialect.Unreadable(fault.Message))
	case r.events == nil:
		return r.finishResult(ctx, dialect.ResultOf(result), plain)
	}
	r.events.feed(ctx, plain, true)
	r.finish(ctx)
	switch e := r.events; {
	case !e.stopped && !e.rewritten:
		return Release{Body: r.body, Header: r.effectHeader()}
	case !e.stopped || e.gate.Framed():
		return r.replacement(e.gate.Take())
	}
	if body, ok := r.explained(plain); ok {
		return r.replacement([]byte(body))
	}
	return r.denial()
}

func overLimit(limit int) *dialect.Fault {
	return dialect.Unreadable(fmt.Sprintf("over %d bytes of it would have to be held; raise --max-body", limit))
}

// stop ends the response with an error, and drops what is held.
func (r *Response) stop(ctx context.Context, fault *dialect.Fault) Release {
	if r.over {
		return Release{}
	}
	r.object(fault)
	if r.whole {
		r.finish(ctx)
		return r.denial()
	}
	r.events.stop()
	r.finish(ctx)
	return Release{Body: r.events.gate.Take()}
}

// object records a fault that is no policy's.
func (r *Response) object(fault *dialect.Fault) {
	r.decision.Findings = append(r.decision.Findings, Finding{Code: fault.Code, Message: fault.Message, Shadow: r.watching})
	if r.engine.options.Record != nil {
		r.tape(&rules.Input{Stage: r.decision.Stage}, fault.Code, r.decision.Findings[len(r.decision.Findings)-1:])
	}
}

// judge runs the chain on a part of the response, and reports whether it may pass.
func (r *Response) judge(ctx context.Context, in *rules.Input) bool {
	t := &r.ticket
	in.Now = r.engine.options.Now()
	in.Details = &r.decision.Details
	in.Caller = Caller{ID: t.Caller, Scopes: t.Scopes, Groups: t.Groups, Claims: t.Claims}
	findings := r.pack.chain.Run(ctx, in)
	r.pack.soften(findings, in.Stage, r.watching)
	r.tape(in, "", findings)
	passes := rules.Deciding(findings) == nil
	r.decision.Stage = in.Stage
	if len(r.decision.Findings) < dialect.MaxTools || (!passes && in.Stage != decision.StageListing) {
		r.decision.Findings = append(r.decision.Findings, findings...)
	}
	return passes
}

// soften sees to it that turning a rule on in shadow does not make another one bite where it did not.
func (p *Pack) soften(findings []Finding, stage decision.Stage, watching bool) {
	for i := range findings {
		findings[i].Shadow = findings[i].Shadow || watching || p.chain.Attention(stage) != rules.Enforces
	}
}

// finish logs the decision, once, unless the response held nothing to judge.
func (r *Response) finish(ctx context.Context) {
	if r.over {
		return
	}
	r.over = true
	if r.ticket.Store != "" && !r.recorded {
		r.record(ctx, &ledger.Outcome{Effect: decision.Unknown, Cause: "the exchange ended with no result that could be read"})
	}
	d := r.Decision()
	t := &r.ticket
	if observe := r.engine.options.Observe; observe != nil && (len(d.Findings)+len(d.Details.RequestedTools) > 0 || d.Effect != "") {
		seen := Observation{Time: r.engine.options.Now(), Host: t.Host, Path: t.Path, RequestID: t.RequestID, Trace: t.Trace, Decision: d}
		if r.pack != nil {
			seen.PackDigest = r.pack.digest
		}
		observe(seen)
	}
}

func (r *Response) denial() Release {
	d := r.Decision()
	denial := reply.Denial(&d)
	return Release{Body: []byte(denial.Body), Status: denial.Status, Header: overriding(denial.Headers)}
}

// replacement is a changed body under the upstream's own status and type.
func (r *Response) replacement(body []byte) Release {
	d := r.Decision()
	if d.Allowed() {
		return Release{Body: body, Header: overriding(nil)}
	}
	header := overriding(reply.ClientHeaders(&d))
	header["Content-Type"] = r.head.Header["Content-Type"]
	return Release{Body: body, Status: r.head.Status, Header: header}
}

// overriding also removes the headers that described the upstream's bytes.
func overriding(headers []reply.Header) http.Header {
	header := http.Header{"Content-Encoding": nil, "Etag": nil, "Content-Digest": nil}
	for _, one := range headers {
		header.Set(one.Name, one.Value)
	}
	return header
}

func (r *Response) effectHeader() http.Header {
	if r.decision.Effect == "" || r.watching {
		return nil
	}
	return http.Header{"X-Toolgate-Effect": {string(r.decision.Effect)}}
}
