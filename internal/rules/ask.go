package rules

import (
	"fmt"
	"slices"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// Askable is [Entry] for a block or an entry that may ask a person where it
// would block. Its rule reports findings as any other, and the chain does the asking.
type Askable struct {
	Position packfile.Position
	Mode     packfile.At[string] `key:"mode" enum:"enforce,shadow" about:"shadow reports what would be refused, and refuses nothing."`
	Message  string              `key:"message" about:"Added to findings, for the caller to read."`
	Action   string              `key:"action" enum:"block,ask" about:"ask holds the call for a person's approval, where block refuses it."`
}

func (a Askable) entry() Entry {
	return Entry{Position: a.Position, Mode: a.Mode, Message: a.Message, action: a.Action}
}

// withAction is s with the action "block" or "ask". Any other leaves it as it is.
func (s source) withAction(action string) source {
	switch action {
	case "ask":
		s.asks = true
	case "block":
		s.asks = false
	}
	return s
}

// includeAsking notes what a part of a rule needs if it asks.
func (c *Chain) includeAsking(part *Listed) {
	if !part.source.asks {
		return
	}
	c.asking = max(c.asking, part.source.mode())
	c.keepsState = c.keepsState || !part.source.shadow
	c.needsPeople = c.needsPeople || !part.source.shadow
}

// ask turns the findings of one rule that ask for a person into the need for
// an approval. It leaves those that block, and those that only report.
func (c *Chain) ask(in *tool.Input, outcome *tool.Outcome) {
	if !slices.ContainsFunc(outcome.Findings, concernsApprover) {
		return
	}
	var kept []decision.Finding
	for _, finding := range outcome.Findings {
		forApprover := finding.ForApprover
		finding.ForApprover = ""
		switch {
		case !finding.Asks || finding.Waived != nil:
			kept = append(kept, finding)
		case isAskedWhenCalled(in, &finding):
		case !isAboutCall(in, &finding):
			finding.Message += "; there is no call here that a person could approve"
			kept = append(kept, finding)
		default:
			kept = append(kept, c.approval.ask(in, finding, forApprover, outcome)...)
		}
	}
	outcome.Findings = kept
}

func concernsApprover(finding decision.Finding) bool {
	return finding.Asks || finding.ForApprover != ""
}

// offeredTool returns the tool whose offer a finding is about, or nil.
func offeredTool(in *tool.Input, finding *decision.Finding) *tool.Tool {
	for i := range in.Tools {
		if in.Tools[i].Name == finding.Tool && in.Tools[i].Path() == finding.Path {
			return &in.Tools[i]
		}
	}
	return nil
}

// isAskedWhenCalled reports whether a finding asks about a listed or offered
// tool whose calls will be judged. The tool stays, and each call asks.
func isAskedWhenCalled(in *tool.Input, finding *decision.Finding) bool {
	if !finding.Asks {
		return false
	}
	offered := offeredTool(in, finding)
	if offered == nil {
		return false
	}
	return in.Stage == decision.StageListing || (in.SeesProposals && offered.SeenWhenCalled)
}

func isAboutCall(in *tool.Input, finding *decision.Finding) bool {
	hasItsName := func(call tool.Call) bool { return call.Name == finding.Tool }
	return finding.Tool != "" && offeredTool(in, finding) == nil && slices.ContainsFunc(in.Calls, hasItsName)
}

// ask adds a finding to the reasons for an approval. It returns what is left
// to report: the finding in shadow, or why the call cannot be approved.
func (a *approval) ask(in *tool.Input, finding decision.Finding, forApprover string, outcome *tool.Outcome) []decision.Finding {
	by := source{pack: finding.Pack, policy: finding.Policy, place: finding.Rule, column: finding.Column, shadow: finding.Shadow}
	call := &in.Calls[0]
	if objections := by.checkStateful(in, call); objections != nil {
		objections[0].Message = finding.Message + "; a person cannot be asked, because " + objections[0].Message
		return objections
	}
	if objections := by.checkAllCounted(in, finding.Tool); objections != nil {
		return objections
	}
	outcome.Details.ApprovalRequired = new(true)
	outcome.Details.ApprovalPresent = new(false)
	finding.Code = decision.ApprovalRequired
	if finding.Shadow {
		finding.Message += "; the call would wait for a person's approval"
		return []decision.Finding{finding}
	}
	terms := a.defaults.approval(by.forLedger(call.Name))
	terms.Askers.Rules = true
	terms.Reasons = []tool.Reason{{Finding: finding, ForApprover: forApprover}}
	outcome.Needs.Approval = outcome.Needs.Approval.Join(terms)
	return nil
}

// coverWholeCall ties an approval that has reasons to all of the call. That is
// done once, so that the digest depends on whether rules ask, and not on how many.
func (a *approval) coverWholeCall(in *tool.Input, needed *tool.Approval) {
	if needed != nil && len(needed.Reasons) > 0 {
		needed.Digest += fmt.Sprintf("whole:%t:%s", needed.Askers.Rules, a.digest(&in.Calls[0], a.defaults.ignore))
	}
}
