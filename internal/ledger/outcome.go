package ledger

import (
	"context"
	"errors"

	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// An Outcome is what became of one run.
type Outcome struct {
	Effect    decision.Effect // empty if the handler asks for more input
	Cause     string          // why it is unknown
	Malformed bool
	Stored    *tool.StoredResult
}

// Committed is the outcome of a success. Its result is kept for replays if it is valid and not too large.
func Committed(result *tool.StoredResult, isValid bool) Outcome {
	outcome := Outcome{Effect: decision.Committed, Malformed: !isValid}
	if isValid && result != nil && len(result.Body) <= MaxStored {
		outcome.Stored = result
	}
	return outcome
}

// Unknown is the outcome of a run that may or may not have acted.
func Unknown(cause string) Outcome { return Outcome{Effect: decision.Unknown, Cause: cause} }

// Errors of [Ledger.CloseCall].
var (
	ErrNoAttempt  = errors.New("there is no such attempt")
	ErrOtherStore = errors.New("the call was entered in another store; give every replica the same --store")
)

// A Closing says how one run ended.
type Closing struct {
	ID      string // of the decision that let it through
	StoreID string // may be empty
	Outcome *Outcome
	// Row, if set, makes the history's row from the effect that then stands.
	Row func(decision.Effect) history.Row
}

// CloseCall enters how a run ended, and returns the effect that now stands.
// The history gets a row only if the attempt has changed, so a retry adds none.
func (l *Ledger) CloseCall(ctx context.Context, closing *Closing) (effect decision.Effect, receipt Receipt, err error) {
	err = l.update(ctx, closing.ID, func(tx *txn) error {
		receipt = Receipt{}
		a := tx.attempt(closing.ID)
		if closing.StoreID != "" && closing.StoreID != tx.StoreID() {
			return ErrOtherStore
		}
		if a == nil {
			return ErrNoAttempt
		}
		before := a.progress()
		a.close(tx, closing.ID, closing.Outcome)
		effect = a.Effect
		if closing.Row != nil && a.progress() != before {
			row := closing.Row(effect)
			tx.Record(row)
			receipt = Receipt{IsRecorded: true, Time: row.Time}
		}
		return nil
	})
	return effect, receipt, err
}

// progress is what an outcome can change about an attempt.
type progress struct {
	state                 decision.State
	cause                 string
	needsInput, hasResult bool
}

func (a *attempt) progress() progress {
	return progress{state: a.State, cause: a.Cause, needsInput: a.NeedsInput, hasResult: a.Stored != nil}
}

// close believes a success however late it is. Any other outcome counts only
// from the latest run of an attempt that is still open.
func (a *attempt) close(tx *txn, runID string, outcome *Outcome) {
	if outcome.Effect == decision.Committed {
		a.commit(tx, outcome)
		return
	}
	if !a.isOpen() || runID != a.LatestRun {
		return
	}
	switch {
	case outcome.Effect == "":
		a.NeedsInput = true
		a.Paused = !a.MayHaveRun
		a.setState(tx, decision.StateInFlight)
	case outcome.Effect == decision.Impossible && !a.MayHaveRun:
		a.setState(tx, decision.StateImpossible)
	default:
		a.Cause = outcome.Cause
		a.MayHaveRun = true
		a.setState(tx, decision.StateUnknown)
	}
}

// commit keeps the first result that came.
func (a *attempt) commit(tx *txn, outcome *Outcome) {
	if a.Stored != nil || a.Malformed {
		return
	}
	a.Malformed = outcome.Malformed && a.State != decision.StateCommitted
	a.Stored = outcome.Stored
	a.setState(tx, decision.StateCommitted)
}
