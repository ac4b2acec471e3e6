package policy

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"toolgate.example/toolgate/policy/decision"
	"toolgate.example/toolgate/policy/internal/rules"
)

// conclude turns the findings into a verdict.
func (c *check) conclude() {
	d := &c.decision
	settle(d)
	if c.replays && d.Allowed() {
		d.Verdict = decision.Replay
	}
	c.issueTicket()
	if !d.Allowed() && d.Stage == decision.StageCall {
		d.ID, _, _ = strings.Cut(d.ID, ".") // no result will be reported
		d.Effect = cmp.Or(d.Effect, decision.Impossible)
	}
	isLLM := d.Stage == decision.StageOffer && d.Wire.API != decision.MCP
	if isLLM && c.pack != nil && d.Verdict == decision.Block && d.Code.Status() == http.StatusForbidden {
		d.Wire.Status = c.pack.denyStatus
	}
	if c.isProbe() {
		c.answerProbe()
	}
}

func settle(d *Decision) {
	d.Verdict = decision.Allow
	if cause := causeOf(d); cause != nil && cause.Enforced() {
		d.Verdict = verdictOf(cause.Code)
		d.Code = cause.Code
		d.Policy = cause.Policy
	} else if cause != nil {
		d.ShadowVerdict = verdictOf(cause.Code)
		d.Code = cause.Code
		d.Policy = cause.Policy
	}
	if d.Details.RequiredScopes != nil {
		d.Details.GrantedScopes = orEmpty(slices.Clone(d.Details.GrantedScopes))
	}
	// An empty list is [] in JSON, so that scripts need no test for null.
	d.Findings = orEmpty(d.Findings)
	d.Details.RequestedTools = orEmpty(d.Details.RequestedTools)
	d.Details.UndeclaredTools = orEmpty(d.Details.UndeclaredTools)
}

// causeOf returns the finding behind the verdict or else the shadow verdict, or nil.
func causeOf(d *Decision) *Finding {
	if deciding := rules.Deciding(d.Findings); deciding != nil {
		return deciding
	}
	if i := slices.IndexFunc(d.Findings, func(f Finding) bool { return f.Waived == nil }); i >= 0 {
		return &d.Findings[i]
	}
	return nil
}

func verdictOf(code Code) Verdict {
	if code == decision.ApprovalRequired {
		return decision.Pending
	}
	return decision.Block
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
