package engine

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/approvals"
	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// maxRepeatedArguments bounds those that each row of an approval has. Larger
// ones are only in the rows of its request and its answer.
const maxRepeatedArguments = 4 << 10

// A witness writes a call's decision to the history from inside the ledger's
// transaction, so before the check has made it. It has all of the decision but
// the ledger's answer and, like its claim, shares no memory with the request.
type witness struct {
	engine *Engine
	pack   *pack.Pack
	claim  *ledger.Claim
	seen   decision.Observation
	// overShadowBudget is the finding that the call gets if it is allowed, or nil.
	overShadowBudget *decision.Finding
	askedAhead       map[string]bool // approvals whose rows have counted their calls
}

// newWitness is for a call that has passed the rules.
func (e *Engine) newWitness(ctx context.Context, s *subject, j *judgement, claim *ledger.Claim) *witness {
	judged := *j
	concealJudgement(s, &judged)
	w := &witness{engine: e, pack: s.pack, claim: claim}
	if s.response != nil {
		w.seen = s.response.observe(s.response.proposalDecision(&s.input.Calls[0], &judged))
		w.askedAhead = maps.Clone(s.response.proposals.recorded.ahead)
	} else {
		w.seen = s.check.observe(s.check.decision(&judged))
	}
	detach(&w.seen)
	if shadow := shadowClaim(s, j); shadow != nil {
		w.overShadowBudget, _ = e.state.shadow.PeekBudgets(ctx, shadow) // it is in memory
	}
	return w
}

// proposalDecision is what the response's decision would be, with only this call.
func (r *Response) proposalDecision(call *tool.Call, judged *judgement) decision.Decision {
	d := decision.Decision{
		ID:       r.decision.ID,
		Stage:    decision.StageProposal,
		Pack:     r.decision.Pack,
		Caller:   r.decision.Caller,
		Findings: judged.Findings,
		Calls:    []decision.Call{{Name: call.Name}},
		Details: decision.Details{
			RequestedTools:   []string{call.Name},
			ApprovalRequired: judged.Details.ApprovalRequired,
			ApprovalPresent:  judged.Details.ApprovalPresent,
		},
	}
	mergeDetails(&d.Details, &judged.Details)
	return d
}

// Reserved implements [ledger.Witness].
func (w *witness) Reserved(reserved *ledger.Reservation) history.Row {
	var j judgement
	j.Findings = slices.Clone(w.seen.Findings)
	j.Details = w.seen.Details
	j.Needs.Approval = w.claim.Approval
	w.engine.addReservation(&j, reserved)
	if reserved.Verdict == decision.Allow && w.overShadowBudget != nil {
		j.Findings = append(j.Findings, *w.overShadowBudget)
	}

	seen := w.observation(reserved, j.Findings)
	seen.Details.ApprovalPresent = j.Details.ApprovalPresent
	if reserved.Verdict == decision.Replay {
		seen.Verdict = decision.Replay
	}
	if seen.Stage == decision.StageCall {
		seen.Effect = reserved.Effect
	}
	isRefusedCall := seen.Stage == decision.StageCall && !seen.Allowed()
	if isRefusedCall && seen.Effect == "" {
		seen.Effect = decision.Impossible
	}

	var arguments json.RawMessage
	isSmall := len(w.claim.Arguments) <= maxRepeatedArguments
	if reserved.Asked != nil || (reserved.ApprovalID != "" && isSmall) {
		arguments = w.claim.Arguments
	}
	row := w.row(&seen, arguments)
	if w.claim.Waiting != nil || w.askedAhead[reserved.ApprovalID] {
		row.CountAsSequel()
	}
	return row
}

// Undone implements [ledger.Witness].
func (w *witness) Undone(reserved *ledger.Reservation) history.Row {
	finding := decision.Finding{Code: decision.CallCancelled, Message: "this call was not passed on after all, because its exchange ended first; " +
		"what it had spent of its key, budget or approval was given back"}
	seen := w.observation(reserved, []decision.Finding{finding})
	seen.Effect = reserved.EffectBefore()
	row := w.row(&seen, nil)
	row.CountNothing()
	return row
}

// observation has the time of the transaction, so that a call comes after the approval that it waited for.
func (w *witness) observation(reserved *ledger.Reservation, findings []decision.Finding) decision.Observation {
	seen := w.seen
	seen.Time = w.engine.options.Now()
	seen.ApprovalID = reserved.ApprovalID
	if seen.Stage == decision.StageCall && reserved.Verdict == decision.Allow {
		seen.ID = w.claim.ID // a dispatch's is longer then
	}
	seen.Findings = findings
	namePack(w.pack, findings)
	seen.Code = ""
	seen.Policy = ""
	seen.ShadowVerdict = ""
	setVerdict(&seen.Decision)
	return seen
}

func (w *witness) row(seen *decision.Observation, arguments json.RawMessage) history.Row {
	event := audit.Event{Observation: *seen}
	if seen.Stage == decision.StageCall {
		hideSecretPaths(&event, w.pack)
	}
	concealEvent(w.pack, &event)
	row := event.Row(arguments, "")
	if w.claim.Approval != nil {
		approvals.SetAskers(&row, w.claim.Approval.Askers)
	}
	return row
}

// resultRow makes the row of the response's decision as it stands, with the effect that the ledger gives it.
func (r *Response) resultRow() func(decision.Effect) history.Row {
	seen := r.observe(r.Decision())
	detach(&seen)
	now := r.engine.options.Now
	p := r.pack
	return func(effect decision.Effect) history.Row {
		event := audit.Event{Observation: seen}
		event.Time = now()
		event.Effect = effect
		concealEvent(p, &event)
		return event.Row(nil, "")
	}
}

// recorded is how much of a response's decision the ledger's transactions have written to the history.
type recorded struct {
	receipt                ledger.Receipt // the last
	tools, findings, edits int
}

// covers reports whether the history would learn nothing new from a decision.
func (r *recorded) covers(d *decision.Decision) bool {
	tools := max(len(d.Calls), len(d.Details.RequestedTools))
	return r.receipt.IsRecorded && r.tools == tools && r.findings == len(d.Findings) && r.edits == len(d.Edits)
}

// detach copies the texts that may point into a request, and drops the arguments.
func detach(seen *decision.Observation) {
	details := &seen.Details
	for _, text := range []*string{&seen.Host, &seen.Path, &seen.RequestID, &seen.Caller, &details.SemanticReason} {
		*text = strings.Clone(*text)
	}
	for _, names := range []*[]string{&details.RequestedTools, &details.UndeclaredTools, &details.HiddenTools, &details.GrantedScopes} {
		*names = slices.Clone(*names)
		for i, name := range *names {
			(*names)[i] = strings.Clone(name)
		}
	}
	seen.Calls = slices.Clone(seen.Calls)
	for i, call := range seen.Calls {
		seen.Calls[i] = decision.Call{Name: strings.Clone(call.Name)}
	}
	seen.Findings = slices.Clone(seen.Findings)
	for i := range seen.Findings {
		f := &seen.Findings[i]
		f.Tool = strings.Clone(f.Tool)
		f.Path = strings.Clone(f.Path)
		f.Message = strings.Clone(f.Message)
	}
	seen.Edits = slices.Clone(seen.Edits)
	for i := range seen.Edits {
		seen.Edits[i].Path = strings.Clone(seen.Edits[i].Path)
	}
}
