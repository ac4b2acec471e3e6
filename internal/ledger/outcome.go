package ledger

import (
	"context"
	"errors"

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

// CloseCall enters how the run with a decision's id ended, and returns the
// effect that now stands. storeID may be empty.
func (l *Ledger) CloseCall(ctx context.Context, id, storeID string, outcome *Outcome) (decision.Effect, error) {
	var effect decision.Effect
	err := l.update(ctx, id, func(tx *txn) error {
		a := tx.attempt(id)
		if storeID != "" && storeID != tx.StoreID() {
			return ErrOtherStore
		}
		if a == nil {
			return ErrNoAttempt
		}
		a.close(tx, id, outcome)
		effect = a.Effect
		return nil
	})
	return effect, err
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
