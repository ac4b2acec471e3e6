package engine

import (
	"context"
	"strings"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/policy/decision"
)

// auditRequest reports the decision on a request.
func (e *Engine) auditRequest(ctx context.Context, c *check, a *Answer, judged *judgement) {
	if e.options.Audit == nil {
		return
	}
	event := &c.event
	event.Observation = decision.Observation{
		Time:      c.input.Now,
		Host:      strings.Clone(c.request.Host),
		Path:      strings.Clone(c.target.Sent),
		RequestID: strings.Clone(c.request.Header.Get("X-Request-Id")),
		Trace:     strings.Clone(c.request.trace()),
		Took:      e.options.Now().Sub(c.input.Now),
		Decision:  a.Decision,
	}
	if c.pack != nil {
		event.PackDigest = c.pack.Digest()
	}
	if e.options.AuditEntries {
		event.Entry = requestEntry(ctx, c, a)
		event.Entry.Editable = c.canEdit() && !judged.editFailed
	}
	if a.Body != nil {
		event.Withheld = judged.withheld
	}
	hideSecretPaths(event, c.pack)
	e.emit(c.pack, event)
}

// auditPart reports one part of a response, if a recording keeps parts of its stage.
func (r *Response) auditPart(s *subject, findings []decision.Finding) {
	options := &r.engine.options
	isRecorded := s.input.Stage == decision.StageProposal || s.input.Stage == decision.StageListing
	if options.AuditEntries && isRecorded && s.pack != nil {
		r.engine.emit(s.pack, &audit.Event{Interim: true, Entry: partEntry(&r.exchange, s, findings)})
	}
}

// audit reports the decision on a response, unless that held nothing to judge.
func (r *Response) audit() {
	options := &r.engine.options
	d := r.Decision()
	heldNothing := len(d.Findings) == 0 && len(d.Edits) == 0 && len(d.Details.RequestedTools) == 0 && d.Effect == ""
	if options.Audit == nil || heldNothing {
		return
	}
	event := audit.Event{Observation: decision.Observation{
		Time:      options.Now(),
		Host:      r.exchange.Host,
		Path:      r.exchange.Path,
		RequestID: r.exchange.RequestID,
		Trace:     r.exchange.Trace,
		Decision:  d,
	}}
	if r.pack != nil {
		event.PackDigest = r.pack.Digest()
	}
	r.engine.emit(r.pack, &event)
}
