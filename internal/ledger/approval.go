package ledger

import (
	"crypto/rand"
	"time"

	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	approvalPrefix = "approval/"
	listedPrefix   = store.Ordered + "approvals/"
	pendingPrefix  = store.Ordered + "pending/"
)

type approval struct {
	decision.Approval
	Slot  string        `json:"slot"`
	Lasts time.Duration `json:"lasts"` // from the request, and again from the answer
}

func (b *book) approval(id string) *approval { return load[approval](b, approvalPrefix+id) }

// byApproval spends the call's approval, or asks for one.
func (c *Claim) byApproval(b *book) Settlement {
	needed := c.Approval
	name := tool.Quoted(c.Tool)
	if needed == nil {
		return Settlement{Verdict: decision.Allow}
	}
	slot := "asked/" + slotOf(&c.Subject, c.Method+needed.Digest)
	var a *approval
	if id := b.Get(slot); id != nil {
		a = b.approval(string(id))
	}
	settled := Settlement{Verdict: decision.Pending, Effect: decision.Impossible}
	pending := pendingPrefix + groupOf(&c.Subject) + "/"
	switch {
	case a != nil && a.State == decision.StateApproved:
		a.become(b, decision.StateSpent, a.Expires)
		return Settlement{Verdict: decision.Allow, ApprovalID: a.ID}
	case a != nil && a.State == decision.StateDenied:
		reason := ""
		if a.Reason != "" {
			reason = " (" + a.Reason + ")"
		}
		settled = blocked(needed.Source(decision.ApprovalDenied, "a person has refused this call to %s%s; do not repeat it", name, reason), decision.Impossible)
		settled.ApprovalID = a.ID
		return settled
	case a != nil:
	case len(c.Arguments) > MaxStored:
		return blocked(needed.Source(decision.TooLarge, "a person cannot review arguments of over 1 MiB; send less"), decision.Impossible)
	case b.Count(afterAll(pending+stamp(b.Now())), afterAll(pending), MaxPending) == MaxPending:
		settled = blocked(needed.Source(decision.BudgetExceeded,
			"this caller has %d calls to %s that wait for approval; wait for some to be answered", MaxPending, name), decision.Impossible)
		settled.RetryAfter = min(time.Minute, needed.Expires)
		return settled
	default:
		a = &approval{Slot: slot, Lasts: needed.Expires, Approval: decision.Approval{
			ID: rand.Text(), Subject: c.Subject, Message: needed.Message, Requested: b.Now(),
		}}
		a.become(b, decision.StatePending, b.Now().Add(a.Lasts))
		settled.Asked = &a.Approval
	}
	settled.ApprovalID = a.ID
	settled.Finding = needed.Source(decision.ApprovalRequired,
		"the call to %s has not run, and waits for a person's approval (%s); once they have given it, repeat the identical call", name, a.ID)
	return settled
}

func (a *approval) indexKeys() []string {
	keys := []string{listedPrefix + string(a.State) + "/" + stamp(a.Requested) + "/" + a.ID}
	if a.State == decision.StatePending {
		keys = append(keys, pendingPrefix+groupOf(&a.Subject)+"/"+stamp(a.Expires)+"/"+a.ID)
	}
	return keys
}

// become writes the approval in a new state, with all that points at it.
func (a *approval) become(b *book, state decision.State, expires time.Time) {
	if a.State != "" {
		for _, key := range a.indexKeys() {
			b.Delete(key)
		}
	}
	a.State = state
	a.Expires = expires
	for _, key := range a.indexKeys() {
		b.Put(key, []byte(a.ID), expires)
	}
	if state == decision.StateSpent {
		b.Delete(a.Slot)
	} else {
		b.Put(a.Slot, []byte(a.ID), expires)
	}
	save(b, approvalPrefix+a.ID, a, expires)
}

// refundApproval does nothing if the call has asked again meanwhile.
func (c *Claim) refundApproval(b *book, id string) {
	if c.Approval == nil {
		return
	}
	if a := b.approval(id); a != nil && a.State == decision.StateSpent && b.Get(a.Slot) == nil {
		a.become(b, decision.StateApproved, a.Expires)
	}
}
