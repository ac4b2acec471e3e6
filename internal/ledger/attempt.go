package ledger

import (
	"cmp"
	"slices"
	"time"

	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	attemptPrefix = "attempt/"
	openPrefix    = store.Ordered + "open/"
)

// An attempt is a call that was let through under a key. Its JSON is a stored format.
type attempt struct {
	decision.Attempt
	// SameAs is all that is set for a later run, which shares the first one's record.
	SameAs string `json:"same_as,omitempty"`

	KeySlots      []string      `json:"key_slots"`
	ArgumentSlots []string      `json:"argument_slots"`
	Timeout       time.Duration `json:"allowed"` // from the start of a run to its deadline
	Keep          time.Duration `json:"keep"`
	LatestRun     string        `json:"latest"` // the id of its decision

	// Askers are the entries that asked for its approval, whose approvers settle it.
	Askers tool.Askers `json:"askers,omitzero"`
	// BaselineDigest stands for the call as a baseline's approver allowed it.
	BaselineDigest string `json:"baseline_digest,omitempty"`

	// MayHaveRun says that no later answer can prove the effect impossible.
	MayHaveRun bool `json:"may_have_run,omitempty"`
	// NeedsInput says that the latest run asked for input, so one continuation may run.
	NeedsInput bool `json:"needs_input,omitempty"`
	// Paused adds that no run has acted. Such an attempt never becomes unknown,
	// and gives way to a fresh call.
	Paused bool `json:"paused,omitempty"`

	Malformed bool               `json:"malformed,omitempty"`
	Stored    *tool.StoredResult `json:"stored,omitempty"`
}

// attempt returns nil if there is none. It derives the state unknown from the
// deadline, so a crash needs no recovery.
func (tx *txn) attempt(id string) *attempt {
	a := load[attempt](tx, attemptPrefix+id)
	if a != nil && a.SameAs != "" {
		a = load[attempt](tx, attemptPrefix+a.SameAs)
	}
	if a == nil {
		return nil
	}
	isOverdue := a.State == decision.StateInFlight && !a.Paused && !tx.Now().Before(a.Deadline)
	if isOverdue {
		a.State = decision.StateUnknown
		a.Effect = decision.Unknown
		a.Cause = "no answer came before the deadline"
		if a.NeedsInput {
			a.Cause = "the tool asked for input, and none came before the deadline"
		}
	}
	return a
}

// attemptIn returns the attempt that holds a slot, or nil.
func (tx *txn) attemptIn(slot string) *attempt {
	id := tx.Get(slot)
	if id == nil {
		return nil
	}
	return tx.attempt(string(id))
}

// startAttempt enters a new call, if it has a key.
func (c *Claim) startAttempt(tx *txn, approvalID string) {
	if len(c.Keys) == 0 {
		return
	}
	a := &attempt{
		Attempt:   decision.Attempt{ID: c.ID, Subject: c.Subject, ApprovalID: approvalID, Started: tx.Now()},
		LatestRun: c.ID,
	}
	a.Arguments = argumentsToKeep(tx, &c.Subject)
	if c.Approval != nil {
		a.Askers = c.Approval.Askers
		a.Askers.Rules = false
		a.BaselineDigest = c.baselineDigest()
	}
	// A baseline's keys come first, and only its approvers may free one.
	if owner := c.Keys[0].Owner; owner.Baseline != "" && !a.Askers.IsZero() {
		a.Askers.Entries = append(slices.Clip(a.Askers.Entries), tool.AskingEntry{IsBaseline: true, IsKey: true, Caller: owner.Caller})
	}
	for i := range c.Keys {
		key := &c.Keys[i]
		a.KeySlots = append(a.KeySlots, c.slots(byKey, key)...)
		a.ArgumentSlots = append(a.ArgumentSlots, c.slots(byArguments, key)...)
		a.Timeout = max(a.Timeout, key.Deadline)
		a.Keep = max(a.Keep, key.Keep)
		if a.Key == "" {
			a.Key = tool.Display(cmp.Or(key.Shown, key.Value))
		}
	}
	a.setState(tx, decision.StateInFlight)
}

// runAgain starts a later run of the attempt.
func (a *attempt) runAgain(tx *txn, c *Claim) {
	if a.Paused {
		a.Arguments = argumentsToKeep(tx, &c.Subject)
	}
	a.LatestRun = c.ID
	a.NeedsInput = false
	a.Paused = false
	a.Cause = ""
	a.setState(tx, decision.StateInFlight)
	expires := a.Deadline.Add(max(a.Keep, 24*time.Hour))
	save(tx, attemptPrefix+c.ID, attempt{SameAs: a.ID}, expires)
}

// setState writes the attempt in a new state, with all that points at it.
func (a *attempt) setState(tx *txn, state decision.State) {
	if a.State != "" {
		a.unindex(tx)
	}
	a.State = state
	a.Effect = decision.Effect(state)
	if state != decision.StateInFlight {
		a.NeedsInput = false
		a.Paused = false
	}

	now := tx.Now()
	expires := never
	switch {
	case a.Paused:
		a.Effect = ""
		a.Arguments = nil
		expires = now.Add(max(a.Keep, inputTimeout))
	case state == decision.StateInFlight:
		a.Effect = ""
		a.Deadline = now.Add(a.Timeout)
		a.index(tx)
	case state == decision.StateUnknown:
		if now.Before(a.Deadline) {
			a.Deadline = now
		}
		a.index(tx)
	default:
		a.Arguments = nil
		a.Cause = ""
		expires = now.Add(a.Keep)
	}

	store.Prefetch(tx.Tx, slices.Concat(a.KeySlots, a.ArgumentSlots)...)
	a.updateSlots(tx, a.KeySlots, state != decision.StateImpossible, expires)
	a.updateSlots(tx, a.ArgumentSlots, a.isOpen() || a.Malformed, expires)
	save(tx, attemptPrefix+a.ID, a, expires)
}

// isOpen reports whether the effect is still to be learnt.
func (a *attempt) isOpen() bool {
	return a.State == decision.StateInFlight || a.State == decision.StateUnknown
}

func (a *attempt) openKey() string {
	return openPrefix + groupOf(&a.Subject) + "/" + stamp(a.Deadline) + "/" + a.ID
}

func (a *attempt) callerOpenKey() string {
	return callerOpenPrefix + callerOf(&a.Subject) + "/" + stamp(a.Deadline) + "/" + a.ID
}

func (a *attempt) largeKey() string { return largePrefix + callerOf(&a.Subject) + "/" + a.ID }

// index enters an open attempt in the lists and the limits.
func (a *attempt) index(tx *txn) {
	tx.Put(a.openKey(), []byte(a.ID), never)
	tx.Put(a.callerOpenKey(), []byte(a.ID), never)
	if isLarge(&a.Subject) {
		putSize(tx, a.largeKey(), &a.Subject, never)
	}
}

func (a *attempt) unindex(tx *txn) {
	tx.Delete(a.openKey())
	tx.Delete(a.callerOpenKey())
	if isLarge(&a.Subject) {
		tx.Delete(a.largeKey())
	}
}

// updateSlots takes the slots or frees them. It leaves alone those that a later attempt has taken.
func (a *attempt) updateSlots(tx *txn, slots []string, holds bool, expires time.Time) {
	for _, slot := range slots {
		owner := string(tx.Get(slot))
		if owner != "" && owner != a.ID && a.yieldsTo(tx.attempt(owner), holds) {
			continue
		}
		if holds {
			tx.Put(slot, []byte(a.ID), expires)
		} else if owner != "" {
			tx.Delete(slot)
		}
	}
}

// yieldsTo reports whether a later attempt keeps its slot. A late success takes
// it back from a repeat of the same call, which may yet end as impossible and
// would then free the key.
func (a *attempt) yieldsTo(later *attempt, holds bool) bool {
	if later == nil {
		return false
	}
	isLateSuccess := holds && a.State == decision.StateCommitted
	isOpenRepeat := later.State != decision.StateCommitted && overlap(a.ArgumentSlots, later.ArgumentSlots)
	return !isLateSuccess || !isOpenRepeat
}
