package engine

import (
	"slices"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/recording"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A concealer takes what redaction finds out of the four ways by which a
// message's text outlives it: findings, denials, audit events and the ledger.
type concealer struct{ rules.Concealer }

// concealerOf returns false for a pack with no redaction. p may be nil.
func concealerOf(p *pack.Pack) (concealer, bool) {
	if p == nil {
		return concealer{}, false
	}
	inner, redacts := p.Chain().Concealer()
	return concealer{inner}, redacts
}

// concealJudgement covers every policy's findings, so that none need take care of what it quotes.
func concealJudgement(s *subject, j *judgement) {
	c, redacts := concealerOf(s.pack)
	saysNothing := len(j.Findings) == 0 && j.Details.SemanticReason == ""
	if !redacts || saysNothing {
		return
	}
	c.Learn(s.input.Calls)
	j.Findings = c.findings(j.Findings)
	j.Details.SemanticReason = c.Text(j.Details.SemanticReason)
}

func (c *concealer) findings(findings []decision.Finding) []decision.Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		c.finding(&findings[i])
	}
	return findings
}

func (c *concealer) finding(f *decision.Finding) {
	f.Tool = c.Text(f.Tool)
	f.Path = c.Text(f.Path)
	f.Message = c.Text(f.Message)
}

// concealDecision is for a decision that is told or logged. That which an
// application gets for an allowed call keeps its arguments, to run the call with.
func concealDecision(p *pack.Pack, d *decision.Decision) {
	c, redacts := concealerOf(p)
	if !redacts {
		return
	}
	d.Findings = c.findings(d.Findings)
	d.Details.RequestedTools = c.names(d.Details.RequestedTools)
	d.Details.UndeclaredTools = c.names(d.Details.UndeclaredTools)
	d.Details.HiddenTools = c.names(d.Details.HiddenTools)
	d.Calls = slices.Clone(d.Calls)
	for i := range d.Calls {
		d.Calls[i].Name = c.Text(d.Calls[i].Name)
		d.Calls[i].Arguments, _ = c.JSON(d.Calls[i].Arguments)
	}
}

func (c *concealer) names(names []string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		names[i] = c.Text(name)
	}
	return names
}

// emit is the one way to the history's batches and the audit sink.
func (e *Engine) emit(p *pack.Pack, event *audit.Event) {
	concealEvent(p, event)
	e.state.record(event)
	if e.options.Audit != nil {
		e.options.Audit(event)
	}
}

func (e *Engine) isAudited() bool { return e.options.Audit != nil || e.state.keepsHistory() }

func concealEvent(p *pack.Pack, event *audit.Event) {
	c, redacts := concealerOf(p)
	if !redacts {
		return
	}
	concealDecision(p, &event.Decision)
	if event.Unredacted != nil {
		concealDecision(p, event.Unredacted)
	}
	event.Path = c.Path(event.Path)
	event.RequestID = c.Text(event.RequestID)
	if event.Entry != nil {
		c.entry(event.Entry)
	}
}

// entry also marks an entry whose calls are no longer what the rules saw.
func (c *concealer) entry(entry *recording.Entry) {
	path := c.Path(entry.Path)
	isChanged := path != entry.Path
	entry.Path = path
	for i := range entry.Tools {
		t := &entry.Tools[i]
		t.Name = c.Text(t.Name)
		t.OtherNames = c.names(t.OtherNames)
		t.InputSchema, _ = c.JSON(t.InputSchema)
		definition, changed := c.JSON(t.Definition)
		t.Definition = definition
		isChanged = isChanged || changed
	}
	for i := range entry.Items {
		item := &entry.Items[i]
		name := c.Path(item.Name)
		isChanged = isChanged || name != item.Name
		item.Name = name
	}
	for i := range entry.Calls {
		call := &entry.Calls[i]
		name := c.Text(call.Name)
		arguments, changed := c.JSON(call.Arguments)
		isChanged = isChanged || changed || name != call.Name
		call.Name = name
		call.Arguments = arguments
		call.OtherNames = c.names(call.OtherNames)
		call.Broken = c.Text(call.Broken)
	}
	if isChanged {
		entry.Outcome.RestsOn = recording.Values
	}
}

// concealClaim covers what the ledger stores, and so what approvers and webhooks
// are shown. Calls are still told apart by their real arguments, through digests.
func concealClaim(s *subject, claim *ledger.Claim) {
	c, redacts := concealerOf(s.pack)
	if !redacts {
		return
	}
	claim.Tool = c.Identity(claim.Tool)
	if arguments, changed := c.JSON(claim.Arguments); changed {
		claim.RealArguments = claim.Arguments
		claim.Arguments = arguments
	}
	if len(claim.Keys) > 0 || claim.Approval != nil {
		c.Learn(s.input.Calls) // a key or a reason has a value without the name that gave it away
	}
	claim.Keys = slices.Clone(claim.Keys)
	for i := range claim.Keys {
		claim.Keys[i].Shown = c.Text(claim.Keys[i].Value)
	}
	if claim.Approval != nil {
		claim.Approval = c.approval(*claim.Approval)
	}
}

func (c *concealer) approval(needed tool.Approval) *tool.Approval {
	needed.Reasons = slices.Clone(needed.Reasons)
	for i := range needed.Reasons {
		c.finding(&needed.Reasons[i].Finding)
		needed.Reasons[i].ForApprover = c.Text(needed.Reasons[i].ForApprover)
	}
	needed.Askers.Tools = slices.Clone(needed.Askers.Tools)
	for i, name := range needed.Askers.Tools {
		needed.Askers.Tools[i] = c.Identity(name)
	}
	return &needed
}
