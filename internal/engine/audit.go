package engine

import (
	"context"
	"strings"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// auditRequest reports the decision on a request, and leaves in the answer what the response's span needs.
func (e *Engine) auditRequest(ctx context.Context, c *check, a *Answer, judged *judgement) {
	if !e.isAudited() {
		return
	}
	event := &c.event
	event.Observation = c.observe(a.Decision)
	event.Trace = strings.Clone(c.request.trace())
	event.Took = e.options.Now().Sub(c.input.Now)
	noteReceipt(event, judged.reservation.Receipt)
	if e.options.AuditEntries {
		event.Entry = requestEntry(ctx, c, a)
		event.Entry.Editable = c.canEdit() && !judged.editFailed
	}
	if e.options.AuditOperations {
		event.Operations = c.operations(a)
		a.Exchange.Operation = responseOperation(event.Operations)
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
	d := r.Decision()
	heldNothing := len(d.Findings) == 0 && len(d.Edits) == 0 && len(d.Details.RequestedTools) == 0 && d.Effect == ""
	if !r.engine.isAudited() || heldNothing {
		return
	}
	event := audit.Event{Observation: r.observe(d)}
	if r.exchange.Operation != nil {
		event.Operations = []tool.Operation{*r.exchange.Operation}
	}
	if r.recorded.covers(&d) {
		noteReceipt(&event, r.recorded.receipt)
	} else {
		r.recordRest(&event)
	}
	r.engine.emit(r.pack, &event)
}

// observe adds to a decision on the request where and when it was made, for the audit event.
func (c *check) observe(d decision.Decision) decision.Observation {
	seen := decision.Observation{
		Time:      c.input.Now,
		Host:      strings.Clone(c.request.Host),
		Path:      strings.Clone(c.target.Sent),
		RequestID: strings.Clone(c.request.Header.Get("X-Request-Id")),
		Decision:  d,
	}
	if c.pack != nil {
		seen.PackDigest = c.pack.Digest()
	}
	return seen
}

// observe adds to a decision on the response where and when it was made, for the audit event.
func (r *Response) observe(d decision.Decision) decision.Observation {
	seen := decision.Observation{
		Time:      r.engine.options.Now(),
		Host:      r.exchange.Host,
		Path:      r.exchange.Path,
		RequestID: r.exchange.RequestID,
		Trace:     r.exchange.Trace,
		Decision:  d,
	}
	if r.pack != nil {
		seen.PackDigest = r.pack.Digest()
	}
	return seen
}

// noteReceipt keeps an event that the ledger has recorded out of the batch, and
// gives it its row's time, so that the log's line and the history's item are the same.
func noteReceipt(event *audit.Event, receipt ledger.Receipt) {
	event.IsRecorded = receipt.IsRecorded
	if !receipt.Time.IsZero() {
		event.Began = event.Time
		event.Time = receipt.Time
	}
}
