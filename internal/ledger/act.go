package ledger

import (
	"bytes"
	"context"
	"net/http"
	"time"

	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// An Act is what a person asks to do about an approval or an attempt.
type Act struct {
	ID string
	decision.Action
	Reason string
	Guard  Guard
	// MayRepeat makes an act that this person has already done a success, which changes nothing.
	MayRepeat bool
	// MayWithdraw lets a denial withdraw an approval.
	MayWithdraw bool
	// Row, if set, makes the history's row of what was done.
	Row func(*Change) history.Row
}

// A Change is what an act has done to an approval or an attempt.
type Change struct {
	Name string // a denial that withdraws an approval is a withdrawal
	Call *decision.Subject

	ApprovalID string
	Askers     tool.Askers

	AttemptID string
	Effect    decision.Effect
}

func (act *Act) record(tx *txn, change *Change) {
	if act.Row != nil {
		tx.Record(act.Row(change))
	}
}

// Answer approves or denies a pending approval, or withdraws one that is not
// spent, which is then denied. isNew is false for a repeat.
func (l *Ledger) Answer(ctx context.Context, act *Act) (answered decision.Approval, isNew bool, err error) {
	err = l.update(ctx, act.ID, func(tx *txn) error {
		a, err := tx.guardedApproval(act.ID, act.Guard)
		if err != nil {
			return err
		}
		isNew = !act.MayRepeat || !a.hasAnswer(act)
		if isNew {
			if err := a.answer(tx, act); err != nil {
				return err
			}
		}
		answered = a.Approval
		return nil
	})
	return answered, isNew, err
}

// lastAction names what a person last did about an approval. It is empty for one that is pending.
func (a *approval) lastAction() string {
	switch {
	case a.State == decision.StatePending:
		return ""
	case a.WithdrawnFrom != "":
		return decision.ActionWithdraw
	case a.State == decision.StateDenied:
		return decision.ActionDeny
	default:
		return decision.ActionApprove
	}
}

func (a *approval) hasAnswer(act *Act) bool {
	return a.AnsweredBy == act.Actor && a.lastAction() == act.Name
}

func (a *approval) answer(tx *txn, act *Act) error {
	asksToWithdraw := act.Name == decision.ActionWithdraw || (act.Name == decision.ActionDeny && act.MayWithdraw)
	state := decision.StateDenied
	switch {
	case a.State == decision.StateApproved && asksToWithdraw:
		a.WithdrawnFrom = a.AnsweredBy
	case a.State != decision.StatePending || act.Name == decision.ActionWithdraw:
		return refusal(http.StatusConflict, "%s", a.conflict())
	case act.Name == decision.ActionApprove:
		state = decision.StateApproved
	}
	a.AnsweredBy = act.Actor
	a.Answered = tx.Now()
	a.Reason = act.Reason
	a.setState(tx, state, tx.Now().Add(a.Lasts))
	act.record(tx, &Change{Name: a.lastAction(), Call: &a.Subject, ApprovalID: a.ID, Askers: a.Askers})
	return nil
}

// conflict says why an approval takes no such answer, and what to do instead.
func (a *approval) conflict() string {
	by := byWhom(a.AnsweredBy, a.Answered)
	askAgain := "it cannot be changed, but the caller may ask again after " + clockTime(a.Expires)
	switch {
	case a.State == decision.StatePending:
		return "nobody has approved this call, so there is nothing to withdraw; deny it instead"
	case a.State == decision.StateApproved:
		return "this call was already approved" + by + ", and has not run yet; to stop it, withdraw the approval"
	case a.State == decision.StateSpent:
		return "this call was already approved" + by + ", and has been let through, so it cannot be stopped; the history shows how it ended"
	case a.WithdrawnFrom != "":
		return "this approval was already withdrawn" + by + "; " + askAgain
	default:
		return "this call was already denied" + by + "; " + askAgain
	}
}

// Resolve takes a person's word for an unknown effect. stored may be nil. isNew is false for a repeat.
func (l *Ledger) Resolve(ctx context.Context, act *Act, state decision.State, stored *tool.StoredResult) (resolved decision.Attempt, isNew bool, err error) {
	err = l.update(ctx, act.ID, func(tx *txn) error {
		a, err := tx.guardedAttempt(act.ID, act.Guard)
		if err != nil {
			return err
		}
		isRepeat := a.ResolvedBy == act.Actor && a.State == state && sameResult(a.Stored, stored)
		isNew = !act.MayRepeat || !isRepeat
		if isNew {
			if err := a.resolve(tx, act, state, stored); err != nil {
				return err
			}
		}
		resolved = a.Attempt
		return nil
	})
	return resolved, isNew, err
}

func sameResult(kept, given *tool.StoredResult) bool {
	return given == nil || (kept != nil && bytes.Equal(kept.Body, given.Body))
}

func (a *attempt) resolve(tx *txn, act *Act, state decision.State, stored *tool.StoredResult) error {
	if a.State != decision.StateUnknown {
		return refusal(http.StatusConflict, "%s", a.conflict())
	}
	a.ResolvedBy = act.Actor
	a.Resolved = tx.Now()
	a.Reason = act.Reason
	a.Stored = stored
	a.setState(tx, state)
	act.record(tx, &Change{Name: act.Name, Call: &a.Subject, AttemptID: a.ID, Effect: a.Effect, Askers: a.Askers})
	return nil
}

// conflict says why an attempt cannot be resolved, and what to do instead.
func (a *attempt) conflict() string {
	switch {
	case a.Paused:
		return "this call has not acted yet: the tool has asked its caller for input; there is nothing to resolve"
	case a.State == decision.StateInFlight:
		return "this call is still running; wait for its answer, and resolve it if none has come by " + clockTime(a.Deadline)
	}
	what := "the tool's answer has shown that this call"
	if a.ResolvedBy != "" {
		what = "this effect was already resolved" + byWhom(a.ResolvedBy, a.Resolved) + ": the call"
	}
	if a.State == decision.StateCommitted {
		return what + " did happen, so repeats of it do not run; if it must run again, have the caller send it with a new key"
	}
	return what + " did not happen, so its caller may run it again; if it did happen, tell the caller not to repeat it"
}

// byWhom leaves out the time, which earlier releases did not store, if it is zero.
func byWhom(actor string, when time.Time) string {
	if when.IsZero() {
		return " by " + actor
	}
	return " by " + actor + " at " + clockTime(when)
}

func clockTime(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }
