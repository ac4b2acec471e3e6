package engine

import (
	"maps"
	"slices"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/policy/decision"
)

// ledgerCalls are the proposed calls of a response that have rows of their own in the history.
type ledgerCalls struct {
	byTool   map[string]int
	ahead    map[string]bool // the approvals of calls whose turn has not come
	findings []decision.Finding
}

func (c *ledgerCalls) add(toolName string) {
	if c.byTool == nil {
		c.byTool = map[string]int{}
		c.ahead = map[string]bool{}
	}
	c.byTool[toolName]++
}

// noteAhead counts a call for which a person was asked before its turn.
func (c *ledgerCalls) noteAhead(toolName string, reserved *ledger.Reservation) {
	if reserved.Receipt.IsRecorded {
		c.add(toolName)
		c.ahead[reserved.ApprovalID] = true
	}
}

// noteRecorded counts a proposed call that the history has.
func (r *Response) noteRecorded(toolName string, j *judgement) {
	reserved := &j.reservation
	calls := &r.proposals.recorded
	switch {
	case !reserved.Receipt.IsRecorded:
		return
	case calls.ahead[reserved.ApprovalID]:
		delete(calls.ahead, reserved.ApprovalID)
	case reserved.Receipt.Time.IsZero(): // it only joins an earlier call's request
		return
	default:
		calls.add(toolName)
	}
	calls.findings = append(calls.findings, j.Findings...)
	r.recorded.receipt = reserved.Receipt
	r.recorded.tools++
	r.recorded.findings += len(j.Findings)
}

// recordRest batches what the ledger's rows leave of a turn, so that the history has each call and each refusal once.
func (r *Response) recordRest(event *audit.Event) {
	calls := &r.proposals.recorded
	if len(calls.byTool) == 0 {
		return
	}
	rest := *event
	event.IsRecorded = true
	rest.Calls = nil
	rest.Details.RequestedTools = nil
	left := maps.Clone(calls.byTool)
	for _, call := range event.Calls {
		left[call.Name]--
		if left[call.Name] < 0 {
			rest.Calls = append(rest.Calls, call)
			rest.Details.RequestedTools = appendNew(rest.Details.RequestedTools, call.Name)
		}
	}
	rest.Findings = slices.DeleteFunc(slices.Clone(event.Findings), calls.hasFinding)
	if len(rest.Calls) == 0 && len(rest.Findings) == 0 {
		return
	}
	rest.Code = ""
	rest.Policy = ""
	rest.ShadowVerdict = ""
	rest.ApprovalID = ""
	rest.Details.ApprovalRequired = nil
	rest.Details.ApprovalPresent = nil
	setVerdict(&rest.Decision)
	concealEvent(r.pack, &rest)
	r.engine.state.record(&rest)
}

func (c *ledgerCalls) hasFinding(f decision.Finding) bool {
	return slices.ContainsFunc(c.findings, func(known decision.Finding) bool {
		return known.Code == f.Code && known.Rule == f.Rule && (known.Tool == "" || known.Tool == f.Tool)
	})
}
