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

// Errors of [Ledger.Record].
var (
	ErrNoAttempt  = errors.New("there is no such attempt")
	ErrOtherStore = errors.New("the call was entered in another store; give every replica the same --store")
)

// Record notes how the run with a decision's id ended, and returns the effect
// that now stands. storeID may be empty.
func (l *Ledger) Record(ctx context.Context, id, storeID string, outcome *Outcome) (effect decision.Effect, err error) {
	err = l.store.Update(ctx, id, within(func(b *book) error {
		a := b.attempt(id)
		switch {
		case storeID != "" && storeID != b.StoreID():
			return ErrOtherStore
		case a == nil:
			return ErrNoAttempt
		}
		a.record(b, id, outcome)
		effect = a.Effect
		return nil
	}))
	return effect, err
}

// record believes a success however late it is. Any other word counts only
// from the latest run of an attempt that is still open.
func (a *attempt) record(b *book, id string, outcome *Outcome) {
	isOpen := a.State == decision.StateInFlight || a.State == decision.StateUnknown
	switch {
	case outcome.Effect == decision.Committed:
		if a.Stored == nil && !a.Malformed {
			a.Malformed = outcome.Malformed && a.State != decision.StateCommitted
			if stored := outcome.Stored; !outcome.Malformed && stored != nil && len(stored.Body) <= MaxStored {
				a.Stored = stored
			}
			a.become(b, decision.StateCommitted)
		}
	case !isOpen || id != a.Latest:
	case outcome.Effect == "":
		a.NeedsInput = true
		a.become(b, decision.StateInFlight)
	case outcome.Effect == decision.Impossible && !a.MayHaveRun:
		a.become(b, decision.StateImpossible)
	default:
		a.Cause = outcome.Cause
		a.MayHaveRun = true
		a.become(b, decision.StateUnknown)
	}
}
