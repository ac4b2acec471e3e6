package ledger

import (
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

// An attempt is a call that was let through.
type attempt struct {
	decision.Attempt
	// SameAs is all that is set for a later run, which shares the first one's record.
	SameAs string `json:"same_as,omitempty"`

	KeySlots      []string           `json:"key_slots"`
	ArgumentSlots []string           `json:"argument_slots"`
	Allowed       time.Duration      `json:"allowed"` // until the deadline
	Keep          time.Duration      `json:"keep"`
	Latest        string             `json:"latest"`                 // the id of the last run
	MayHaveRun    bool               `json:"may_have_run,omitempty"` // whatever is reported next
	NeedsInput    bool               `json:"needs_input,omitempty"`
	Malformed     bool               `json:"malformed,omitempty"`
	Stored        *tool.StoredResult `json:"stored,omitempty"`
}

// attempt reads "unknown" from the deadline, so a crash needs no recovery.
func (b *book) attempt(id string) *attempt {
	a := load[attempt](b, attemptPrefix+id)
	if a != nil && a.SameAs != "" {
		a = load[attempt](b, attemptPrefix+a.SameAs)
	}
	if a != nil && a.State == decision.StateInFlight && !b.Now().Before(a.Deadline) {
		a.State = decision.StateUnknown
		a.Effect = decision.Unknown
		a.Cause = "no answer came before the deadline"
		if a.NeedsInput {
			a.Cause = "the tool asked for input, and none came before the deadline"
		}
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
		a.KeySlots = append(a.KeySlots, c.keySlot(key))
		a.ArgumentSlots = append(a.ArgumentSlots, c.argumentSlot(key))
		a.Allowed = max(a.Allowed, key.Deadline)
		a.Keep = max(a.Keep, key.Keep)
		if a.Key == "" {
			a.Key = tool.Display(key.Value)
		}
	}
	a.become(b, decision.StateInFlight)
}

// resumedBy has no deadline: while a person gives the input, the handler is not running.
func (a *attempt) resumedBy(c *Claim) bool { return a.NeedsInput && c.Continues }

func (a *attempt) runAgain(b *book, c *Claim) {
	a.MayHaveRun = a.MayHaveRun || (a.State == decision.StateUnknown && !a.resumedBy(c))
	a.Latest = c.ID
	a.NeedsInput = false
	a.Cause = ""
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
	a.NeedsInput = a.NeedsInput && state == decision.StateInFlight
	a.State = state
	a.Effect = decision.Effect(state)
	switch state {
	case decision.StateInFlight:
		a.Effect = ""
		a.Deadline = b.Now().Add(a.Allowed)
	case decision.StateUnknown:
		if b.Now().Before(a.Deadline) {
			a.Deadline = b.Now()
		}
	default:
		a.Arguments = nil
		a.Cause = ""
		expires = b.Now().Add(a.Keep)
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
		case owner != "" && owner != a.ID && a.yieldsTo(b.attempt(owner), holds):
		case holds:
			b.Put(slot, []byte(a.ID), expires)
		case owner != "":
			b.Delete(slot)
		}
	}
}

// yieldsTo makes one exception, for a late success: the same call, let through
// again meanwhile, may yet end as impossible and free the key.
func (a *attempt) yieldsTo(later *attempt, holds bool) bool {
	return later != nil && (!holds || a.State != decision.StateCommitted || later.State == decision.StateCommitted ||
		!slices.Equal(a.ArgumentSlots, later.ArgumentSlots))
}
