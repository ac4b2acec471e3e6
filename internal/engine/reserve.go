package engine

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// reserve asks the ledger for what a call needs, once every rule has passed it.
// It also tells the ledger of the calls that a message cancels.
func (e *Engine) reserve(ctx context.Context, s *subject, j *judgement) {
	needs := &j.Needs
	isOnlyWatched := s.response != nil && s.shadow // its bytes have left already
	if (s.recorded || isOnlyWatched) && needs.Approval != nil {
		finding := needs.Approval.Source(decision.ApprovalRequired, "the call to %s would wait for a person's approval", tool.Quoted(s.input.Calls[0].Name))
		j.Report(finding)
	}
	if s.recorded {
		return
	}
	e.cancelCalls(ctx, s)
	if !needs.IsEmpty() && !isOnlyWatched {
		e.reserveDurable(ctx, s, j)
		if s.response != nil {
			defer s.response.noteRecorded(s.input.Calls[0].Name, j)
		}
		if j.reservation.Verdict != decision.Allow {
			return
		}
	}
	if claim := shadowClaim(s, j); claim != nil {
		reserved, err := e.state.shadow.Reserve(ctx, claim, ctx.Err)
		isOver := err == nil && reserved.Verdict != decision.Allow
		if isOver {
			j.Findings = append(j.Findings, reserved.Finding)
		}
		if isOver && !j.isOverShadowBudget { // another call took the last of it meanwhile
			j.reservation.Receipt = ledger.Receipt{}
		}
	}
}

// shadowClaim returns nil unless a budget in shadow counts the call. Such a
// budget reads no results, so it takes a continuation at its word.
func shadowClaim(s *subject, j *judgement) *ledger.Claim {
	if len(j.Needs.ShadowBudgets) == 0 || s.input.Continues {
		return nil
	}
	return newClaim(s, &s.input.Calls[0], tool.State{Budgets: j.Needs.ShadowBudgets})
}

// reserveDurable reserves a call's keys, budgets and approval in the store.
func (e *Engine) reserveDurable(ctx context.Context, s *subject, j *judgement) {
	call := &s.input.Calls[0]
	claim := newClaim(s, call, j.Needs.State)
	claim.Digest = roundDigest(s, call, &j.Needs.State)
	if s.response != nil {
		s.response.describeProposal(s, claim, s.response.nextNumber())
	}
	w := e.newWitness(ctx, s, j, claim)
	claim.Witness = w
	j.isOverShadowBudget = w.overShadowBudget != nil
	reserved, err := e.reserveOrWait(ctx, s, claim)
	if err != nil {
		if !errors.Is(ctx.Err(), context.Canceled) { // a client that leaves is no fault of the store's
			slog.Error("the store failed", "decision_id", s.id, "error", err)
		}
		j.refuse(tool.Errorf(decision.StoreUnavailable,
			"this request was not passed on, because toolgate's store is unavailable (%s); repeat it later", store.Cause(err)))
		j.reservation.Effect = decision.Impossible
		if len(j.Needs.Keys) > 0 {
			j.reservation.Effect = decision.Unknown
		}
		return
	}
	j.reservation = reserved
	j.claim = claim
	j.runsOnce = reserved.Verdict == decision.Allow
	if j.runsOnce && s.response != nil {
		s.response.noteSpent(claim, &reserved)
	}
	e.addReservation(j, &reserved)
}

// addReservation puts the ledger's answer into a judgement's findings and details.
func (e *Engine) addReservation(j *judgement, reserved *ledger.Reservation) {
	if reserved.Verdict != decision.Allow && reserved.Verdict != decision.Replay {
		j.Findings = append(j.Findings, reserved.Finding)
	} else if j.Needs.Approval != nil {
		j.Details.ApprovalPresent = new(reserved.ApprovalID != "")
	}
	if reserved.Verdict == decision.Pending {
		e.explainPending(j)
	}
}

// explainPending says in the last finding how to answer, and adds those of the other rules that ask.
func (e *Engine) explainPending(j *judgement) {
	pending := &j.Findings[len(j.Findings)-1]
	if e.options.HowToAnswer != "" {
		pending.Message = endSentence(pending.Message) + " " + e.options.HowToAnswer
	}
	for _, reason := range j.Needs.Approval.Reasons {
		isSameRule := func(f decision.Finding) bool {
			return f.Pack == reason.Finding.Pack && f.Rule == reason.Finding.Rule && f.Column == reason.Finding.Column
		}
		if !slices.ContainsFunc(j.Findings, isSameRule) {
			j.Report(reason.Finding)
		}
	}
}

// endSentence adds a full stop, unless a pack's author has ended the sentence already.
func endSentence(text string) string {
	text = strings.TrimSpace(text)
	if strings.TrimRight(text, ".!?") != text {
		return text
	}
	return text + "."
}

// reserveOnce lets a write run to its end even if the check is given up, so
// that it is known what there is to give back.
func (e *Engine) reserveOnce(ctx context.Context, p *pack.Pack, claim *ledger.Claim) (ledger.Reservation, error) {
	type result struct {
		reserved ledger.Reservation
		err      error
	}
	done := make(chan result)
	claim.Announces = p.Chain().Webhook() != nil && !e.options.Offline
	e.state.writes.Go(func() {
		writing, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
		defer cancel()
		reserved, err := e.state.ledger().Reserve(writing, claim, ctx.Err)
		if err == nil && reserved.Asked != nil && claim.Announces {
			e.state.webhooks.Wake(p)
		}
		if ctx.Err() == nil {
			select {
			case done <- result{reserved, err}:
				return
			case <-ctx.Done():
			}
		}
		e.undoLater(claim, &reserved, err)
	})
	select {
	case r := <-done:
		return r.reserved, r.err
	case <-ctx.Done():
		return ledger.Reservation{}, ctx.Err()
	}
}

// undoLater queues the undoing of a reservation whose call will not run.
func (e *Engine) undoLater(claim *ledger.Claim, reserved *ledger.Reservation, err error) {
	switch {
	case err == nil && reserved.Verdict == decision.Allow:
		e.state.retries.Go(claim.ID, func(ctx context.Context) error { return e.state.ledger().Undo(ctx, claim, reserved) })
	case err != nil && !errors.Is(err, context.Canceled):
		slog.Error("the store failed on a check that was given up, which may have spent its key, budget or approval", "decision_id", claim.ID, "error", err)
	}
}

// undoNow undoes a reservation before it returns or, if the store fails, later.
func (e *Engine) undoNow(claim *ledger.Claim, reserved *ledger.Reservation) {
	ctx, cancel := context.WithTimeout(context.Background(), cancelPatience)
	defer cancel()
	if err := e.state.ledger().Undo(ctx, claim, reserved); err != nil {
		e.undoLater(claim, reserved, nil)
	}
}
