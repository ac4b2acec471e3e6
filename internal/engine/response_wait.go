package engine

import (
	"context"
	"log/slog"
	"time"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// beginWait returns what is left of a call's wait. All the waits of a response
// run from its first, so that a proxy whose timeout allows for one allows for any turn.
// A person must then see all the calls that have come, and not one after another.
func (r *Response) beginWait(ctx context.Context, s *subject, wait time.Duration, approvalID string) time.Duration {
	state := &r.proposals
	if state.waitBegan.IsZero() {
		state.waitBegan = time.Now()
	}
	end := state.waitBegan.Add(wait)
	if time.Until(end) <= 0 {
		return 0
	}
	r.announce(approvalID)
	if s.beforeWait != nil {
		s.beforeWait()
	}
	r.askForLaterParts(ctx)
	return time.Until(end)
}

// askForLaterParts is for an event with a part for each call. The rules judge each again in its turn.
func (r *Response) askForLaterParts(ctx context.Context) {
	later := r.proposals.later
	r.proposals.later = nil
	for i := range later {
		if later[i].Stage != decision.StageProposal {
			continue
		}
		subjects, judgements, passes := r.judgeEach(ctx, r.subject(&later[i]))
		if passes {
			r.askAhead(ctx, subjects, judgements)
		}
	}
}

// askAhead asks for the approvals of calls that have passed the rules, and spends nothing.
func (r *Response) askAhead(ctx context.Context, subjects []subject, judgements []judgement) {
	for i := range subjects {
		s := &subjects[i]
		needs := judgements[i].Needs.State
		if needs.Approval == nil || s.shadow {
			continue
		}
		claim := newClaim(s, &s.input.Calls[0], needs)
		claim.OnlyAsks = true
		r.describeProposal(s, claim, "ahead")
		claim.Witness = r.engine.newWitness(ctx, s, &judgements[i], claim)
		reserved, err := r.engine.reserveOnce(ctx, s.pack, claim)
		if err != nil {
			return // the call meets the same failure in its turn, and reports it
		}
		r.proposals.recorded.noteAhead(s.input.Calls[0].Name, &reserved)
		if reserved.Verdict == decision.Pending && needs.Approval.Wait > 0 {
			r.announce(reserved.ApprovalID)
		}
	}
}

// announce tells [Options.OnWait] of an approval, once.
func (r *Response) announce(approvalID string) {
	state := &r.proposals
	onWait := r.engine.options.OnWait
	if onWait == nil || state.announced[approvalID] {
		return
	}
	if state.announced == nil {
		state.announced = map[string]bool{}
	}
	state.announced[approvalID] = true
	onWait(approvalID)
}

// warnIfUncovered tells the operator, once for each entry, of an approval or a
// budget that a proposal has passed by default. An agent that runs the tool itself never meets it.
func (r *Response) warnIfUncovered(calls []tool.Call) {
	chain := r.pack.Chain()
	if r.exchange.OwnTools || r.engine.options.Offline || !chain.HasStatefulRules() {
		return
	}
	for i := range calls {
		for _, coverage := range chain.Uncovered(&calls[i]) {
			_, hasWarned := r.engine.warnedOf.LoadOrStore(coverage, true)
			if !hasWarned {
				slog.Warn("a model's call has passed without its approval or budget", "rule", coverage.Place, "cause", coverage.Description)
			}
		}
	}
}
