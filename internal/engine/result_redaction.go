package engine

import (
	"context"
	"crypto/rand"
	"net/http"

	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A ResultForm says how a tool's answer is written, for its redaction. It is empty if there is none.
type ResultForm string

// The forms.
const (
	formBody     ResultForm = "body"     // whatever a route's handler sends
	formMessages ResultForm = "messages" // MCP's
	formListened ResultForm = "listened" // MCP's, if the response turns out to be a stream of JSON-RPC
)

// planRedaction plans to redact a tool's answer.
func (x *Exchange) planRedaction(c *check) {
	in := &c.input
	if c.pack.Chain().ResultRedaction() == nil {
		return
	}
	var form ResultForm
	switch {
	case in.AnswersHaveIDs && c.read.IsRPC:
		form = formMessages
	case in.Stage == decision.StageCall:
		form = formBody
	case in.AnswersHaveIDs || c.mayOpenStream():
		form = formListened
	default:
		return
	}
	if c.pack.Chain().RedactsResultOf(in) {
		x.Redacts = form
		x.Baseline.Redacts = c.pack.Chain().RedactingLayer(in)
		x.Optional = x.Optional && (form == formListened || c.pack.Chain().ResultRedactionOf(x.Baseline.Redacts).Reports)
	}
}

// checkCanRedactResult objects to a request for a result that will not pass through toolgate.
func checkCanRedactResult(s *subject) []decision.Finding {
	in := &s.input
	asksForResult := in.Stage == decision.StageCall || len(in.Items) > 0 || in.Resumes
	if !s.transport.HidesResponses || !asksForResult || !s.pack.Chain().RedactsResultOf(in) {
		return nil
	}
	rule := s.pack.Chain().ResultRedactionOf(s.pack.Chain().RedactingLayer(in))
	return []decision.Finding{rule.Unredacted(decision.ResponseUnavailable, "", in.ResultUnavailable)}
}

// redactStored returns a result as the store may keep it, which is redacted even in shadow. It returns nil if it cannot be.
func (r *Response) redactStored(ctx context.Context, stored *tool.StoredResult) *tool.StoredResult {
	rule := r.resultRule()
	if rule == nil || stored == nil {
		return stored
	}
	ctx = context.WithoutCancel(ctx)
	redacted := *stored
	header := http.Header{"Content-Type": {stored.ContentType}}
	editor := resultEditor{rule: rule, form: formBody}
	switch {
	case stored.IsRPC:
		const opening = `{"result":`
		editor.form = formMessages
		message := editor.text(ctx, opening+string(stored.Body)+"}")
		redacted.Body = []byte(message[len(opening) : len(message)-1])
	case stream.IsLabelledBinary(header), stream.IsBinary(header, stored.Body):
	case stream.IsWideText(header, stored.Body):
		return nil
	default:
		redacted.Body = []byte(editor.body(ctx, stream.MediaOf(header), stored.Body))
	}
	if editor.isOverLimit {
		return nil
	}
	return &redacted
}

// redactReport returns a reported result as the model may get it, or nil if that is as it came.
func (r *Response) redactReport(ctx context.Context, result string) []byte {
	in := tool.Input{Stage: decision.StageCall, Now: r.engine.options.Now(), Caller: r.exchange.caller()}
	in.Calls = []tool.Call{{Name: r.exchange.Tool}}
	if !r.pack.Chain().RedactsResultOf(&in) || tool.Deciding(r.decision.Findings) != nil {
		return nil
	}
	r.exchange.Baseline.Redacts = r.pack.Chain().RedactingLayer(&in)
	editor := resultEditor{rule: r.resultRule(), form: formBody}
	redacted := editor.text(context.WithoutCancel(ctx), result)
	shadow := editor.rule.Shadow || r.shadow
	if editor.isOverLimit {
		finding := editor.rule.Unredacted(decision.UnreadableResponse, r.exchange.Tool, tooManyValues)
		finding.Shadow = finding.Shadow || shadow
		r.decision.Findings = append(r.decision.Findings, finding)
		namePack(r.pack, r.decision.Findings)
	}
	r.decision.Edits = editor.edits(shadow)
	if shadow || redacted == result {
		return nil
	}
	return []byte(redacted)
}

func (r *Response) resultRule() *rules.ResultRedaction {
	if r.pack == nil || !r.pack.Enabled() {
		return nil
	}
	return r.pack.Chain().ResultRedactionOf(r.exchange.Baseline.Redacts)
}

// RedactUnasked redacts what an MCP server sends that answers no request, on a
// transport where it is part of no response. session has what the session's requests have in common.
func (e *Engine) RedactUnasked(ctx context.Context, session *Request, message []byte) []byte {
	p := e.inForce().Named(session.Pack)
	if p == nil || p.Chain().ResultRedaction() == nil {
		return message
	}
	caller, _ := identify(ctx, p, session, false, e.options.Now()) // with none, no exception applies
	in := &tool.Input{Now: e.options.Now(), Caller: caller}
	if !p.Chain().RedactsResultOf(in) {
		return message
	}
	r := e.Respond(Exchange{ID: rand.Text(), Pack: p.Name(), Host: session.Host, Path: session.Path, Caller: caller.ID, Redacts: formMessages})
	r.exchange.Baseline.Redacts = p.Chain().RedactingLayer(in)
	if reading, _ := r.Headers(ctx, Head{Status: http.StatusOK, HasBody: true}); reading == Pass {
		return message
	}
	return r.Feed(context.WithoutCancel(ctx), message, true).Body
}
