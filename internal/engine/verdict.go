package engine

import (
	"slices"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// setVerdict derives a decision's verdict, code and policy from its findings.
func setVerdict(d *decision.Decision) {
	d.Verdict = decision.Allow
	if cause := tool.Cause(d.Findings); cause != nil {
		d.Code = cause.Code
		d.Policy = cause.Policy
		if cause.Enforced() {
			d.Verdict = verdictOf(cause.Code)
		} else {
			d.ShadowVerdict = verdictOf(cause.Code)
		}
	}
	// An empty list is [] in JSON, so that scripts need no test for null.
	d.Findings = orEmpty(d.Findings)
	d.Details.RequestedTools = orEmpty(d.Details.RequestedTools)
	d.Details.UndeclaredTools = orEmpty(d.Details.UndeclaredTools)
	if d.Details.RequiredScopes != nil {
		d.Details.GrantedScopes = orEmpty(slices.Clone(d.Details.GrantedScopes))
	}
}

func verdictOf(code decision.Code) decision.Verdict {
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
