package ledger

import (
	"context"
	"errors"
	"time"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/policy/decision"
	"toolgate.example/toolgate/policy/internal/store"
)

const (
	attemptPrefix = "attempt/"
	openPrefix    = store.Ordered + "open/"
)

// An attempt is a call that was let through.
type attempt struct {
	decision.Attempt
	// SameAs is all that is set for a later run, which shares the first one's record.
	SameAs string `json:"same_as,omitempty"`

	KeySlots      []string         `json:"key_slots"`
	ArgumentSlots []string         `json:"argument_slots"`
	Allowed       time.Duration    `json:"allowed"` // until the deadline
	Keep          time.Duration    `json:"keep"`
	Latest        string           `json:"latest"`                 // the id of the last run
	MayHaveRun    bool             `json:"may_have_run,omitempty"` // in an earlier one
	NeedsInput    bool             `json:"needs_input,omitempty"`
	Malformed     bool             `json:"malformed,omitempty"`
	Stored        *decision.Stored `json:"stored,omitempty"`
}

// attempt reads "unknown" from the deadline, so a crash needs no recovery.
func (b *book) attempt(id string) *attempt {
	a := load[attempt](b, attemptPrefix+id)
	if a != nil && a.SameAs != "" {
		a = load[attempt](b, attemptPrefix+a.SameAs)
	}
	if a != nil && a.State == decision.StateInFlight && !b.Now().Before(a.Deadline) {
		a.State, a.Effect, a.Cause = decision.StateUnknown, decision.Unknown, "no answer came before the deadline"
	}
	return a
}

func (c *Claim) start(b *book, approvalID string) {
	if len(c.Keys) == 0 {
		return
	}
	a := &attempt{Latest: c.ID, Attempt: decision.Attempt{ID: c.ID, Subject: c.Subject, ApprovalID: approvalID, Started: b.Now()}}
	if len(a.Arguments) > MaxStored {
		a.Arguments = nil
	}
	for i := range c.Keys {
		key := &c.Keys[i]
		a.KeySlots, a.ArgumentSlots = append(a.KeySlots, c.keySlot(key)), append(a.ArgumentSlots, c.argumentSlot(key))
		if a.Allowed, a.Keep = max(a.Allowed, key.Deadline), max(a.Keep, key.Keep); a.Key == "" {
			a.Key = dialect.Display(key.Value)
		}
	}
	a.become(b, decision.StateInFlight)
}

func (a *attempt) runAgain(b *book, c *Claim) {
	a.MayHaveRun = a.MayHaveRun || a.State == decision.StateUnknown
	a.Latest, a.NeedsInput, a.Cause = c.ID, false, ""
	a.become(b, decision.StateInFlight)
	save(b, attemptPrefix+c.ID, attempt{SameAs: a.ID}, a.Deadline.Add(max(a.Keep, 24*time.Hour)))
}

func (a *attempt) openKey() string {
	return openPrefix + groupOf(&a.Subject) + "/" + stamp(a.Deadline) + "/" + a.ID
}

// become writes the attempt in a new state, with all that points at it.
func (a *attempt) become(b *book, state decision.State) {
	if a.State != "" {
		b.Delete(a.openKey())
	}
	var expires time.Time
	switch a.State, a.Effect = state, decision.Effect(state); state {
	case decision.StateInFlight:
		a.Effect, a.Deadline = "", b.Now().Add(a.Allowed)
	case decision.StateUnknown:
		if b.Now().Before(a.Deadline) {
			a.Deadline = b.Now()
		}
	default:
		a.Arguments, a.Cause, expires = nil, "", b.Now().Add(a.Keep)
	}
	if expires.IsZero() {
		b.Put(a.openKey(), []byte(a.ID), expires)
	}
	a.claimSlots(b, a.KeySlots, state != decision.StateImpossible, expires)
	a.claimSlots(b, a.ArgumentSlots, expires.IsZero() || a.Malformed, expires)
	save(b, attemptPrefix+a.ID, a, expires)
}

// claimSlots leaves alone those that a later attempt has taken.
func (a *attempt) claimSlots(b *book, slots []string, holds bool, expires time.Time) {
	for _, slot := range slots {
		switch owner := string(b.Get(slot)); {
		case owner != "" && owner != a.ID && b.Get(attemptPrefix+owner) != nil:
		case holds:
			b.Put(slot, []byte(a.ID), expires)
		case owner != "":
			b.Delete(slot)
		}
	}
}

// An Outcome is what became of one run.
type Outcome struct {
	Effect    decision.Effect // empty if the handler asks for more input
	Cause     string          // why it is unknown
	Malformed bool
	Stored    *decision.Stored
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
		a.become(b, decision.StateUnknown)
	}
}
