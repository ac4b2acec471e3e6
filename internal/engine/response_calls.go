package engine

import (
	"context"

	"toolgate.example/toolgate/policy/decision"
)

// evaluate gives each of a part's calls state of its own. All must pass the
// rules before the ledger is asked, so that nobody is asked about a turn that is blocked.
func (r *Response) evaluate(ctx context.Context, s *subject) judgement {
	calls := s.input.Calls
	if s.input.Stage != decision.StageProposal || len(calls) < 2 || !r.pack.Chain().HasStatefulRules() {
		return r.engine.evaluate(ctx, s)
	}
	subjects, judgements, passes := r.judgeEach(ctx, s)
	if passes {
		r.reserveEach(ctx, subjects, judgements)
	}
	return joinJudgements(judgements)
}

// judgeEach runs the rules on each call by itself, and leaves the ledger alone.
func (r *Response) judgeEach(ctx context.Context, s *subject) ([]subject, []judgement, bool) {
	calls := s.input.Calls
	subjects := make([]subject, len(calls))
	judgements := make([]judgement, len(calls))
	passes := true
	for i := range calls {
		subjects[i] = *s
		subjects[i].input.Calls = calls[i : i+1]
		subjects[i].reservesLater = true
		judgements[i] = r.engine.evaluate(ctx, &subjects[i])
		passes = passes && judgements[i].passes()
	}
	return subjects, judgements, passes
}

// reserveEach goes on after a call that is pending, so that a person can answer for all of them at once.
func (r *Response) reserveEach(ctx context.Context, subjects []subject, judgements []judgement) {
	someIsPending := false
	allAreAsked := false
	for i := range subjects {
		s := &subjects[i]
		j := &judgements[i]
		s.mustNotWait = someIsPending
		if !allAreAsked {
			s.beforeWait = func() {
				allAreAsked = true
				r.askAhead(ctx, subjects[i+1:], judgements[i+1:])
			}
		}
		r.engine.reserve(ctx, s, j)
		markShadow(s, j.Findings)
		if j.reservation.Verdict == decision.Pending {
			someIsPending = true
		} else if !j.passes() {
			return
		}
	}
}

// joinJudgements has the approval of the first call that failed or, if none did, of the last that had one.
func joinJudgements(judgements []judgement) (all judgement) {
	for i := range judgements {
		j := &judgements[i]
		if all.passes() && j.reservation.ApprovalID != "" {
			all.reservation = j.reservation
			all.Details.ApprovalPresent = j.Details.ApprovalPresent
		}
		all.Merge(&j.Outcome)
	}
	return all
}
