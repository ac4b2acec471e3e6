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

// An approval is a person's answer to one call, or the wait for it. Its JSON is a stored format.
//
// It admits the call only at the address that the person was shown. A denial
// holds at every address, so that another spelling does not ask again.
type approval struct {
	decision.Approval
	Slot       string        `json:"slot"`
	DeniedSlot string        `json:"denied_slot,omitempty"`
	Lasts      time.Duration `json:"lasts"`           // from the request, and again from the answer
	Askers     tool.Askers   `json:"askers,omitzero"` // zero in earlier releases, where it is the subject's tool
}

// approval returns nil if there is none.
func (tx *txn) approval(id string) *approval {
	a := load[approval](tx, approvalPrefix+id)
	if a != nil && a.Askers.IsZero() {
		a.Askers.Tools = []string{a.Tool}
	}
	return a
}

// approvalIn returns the approval that holds a slot, or nil.
func (tx *txn) approvalIn(slot string) *approval {
	id := tx.Get(slot)
	if id == nil {
		return nil
	}
	return tx.approval(string(id))
}

func (c *Claim) askedSlot(at address) string {
	return "asked/" + hashAt(at, &c.Subject, c.Method+c.Approval.Digest)
}

func (c *Claim) deniedSlot() string {
	return "denied/" + hashInPack(&c.Subject, c.Method+c.Approval.Digest)
}

// findApproval returns the answer at the call's own address, or else a denial
// at another, or else what is pending. It returns nil if nobody has been asked.
func (c *Claim) findApproval(tx *txn) *approval {
	own := tx.approvalIn(c.askedSlot(addressOf(&c.Subject)))
	if own != nil && own.State != decision.StatePending {
		return own
	}
	slots := []string{c.deniedSlot()}
	for _, at := range c.oldAddresses(tx) {
		slots = append(slots, c.askedSlot(at))
	}
	for _, slot := range slots {
		other := tx.approvalIn(slot)
		if other != nil && other.State == decision.StateDenied {
			return other
		}
	}
	return own
}

// spendApproval spends the call's approval, or asks for one.
func (c *Claim) spendApproval(tx *txn) Reservation {
	if c.Approval == nil {
		return Reservation{Verdict: decision.Allow}
	}
	a := c.findApproval(tx)
	switch {
	case a == nil:
		return c.askApproval(tx)
	case a.State == decision.StateApproved:
		a.setState(tx, decision.StateSpent, a.Expires)
		return Reservation{Verdict: decision.Allow, ApprovalID: a.ID}
	case a.State == decision.StateDenied:
		return c.denied(a)
	default:
		return c.pending(a)
	}
}

// askOnly has no verdict for a call that a person has answered.
func (c *Claim) askOnly(tx *txn) Reservation {
	a := c.findApproval(tx)
	switch {
	case a == nil:
		return c.askApproval(tx)
	case a.State == decision.StatePending:
		return c.pending(a)
	default:
		return Reservation{}
	}
}

func (c *Claim) askApproval(tx *txn) Reservation {
	if refused, isFull := c.overApprovalLimits(tx); isFull {
		return refused
	}
	a := &approval{
		Approval:   decision.Approval{ID: rand.Text(), Subject: c.Subject, DecisionID: c.decisionID(), Message: c.Approval.Explanation(), Requested: tx.Now()},
		Slot:       c.askedSlot(addressOf(&c.Subject)),
		DeniedSlot: c.deniedSlot(),
		Lasts:      c.Approval.Expires,
		Askers:     c.Approval.Askers,
	}
	a.setState(tx, decision.StatePending, tx.Now().Add(a.Lasts))
	if c.Announces {
		tx.putPost(&a.Approval, post{Due: time.Now()})
	}
	reserved := c.pending(a)
	reserved.Asked = &a.Approval
	return reserved
}

func (c *Claim) pending(a *approval) Reservation {
	finding := c.Approval.Source(decision.ApprovalRequired,
		"the call to %s has not run, and waits for a person's approval (%s); once they have given it, repeat the identical call", tool.Quoted(c.Tool), a.ID)
	if reasons := c.Approval.Reasons; len(reasons) > 0 {
		finding.Message += ". The reason: " + reasons[0].Finding.Message
	}
	return Reservation{Verdict: decision.Pending, Finding: finding, Effect: decision.Impossible, ApprovalID: a.ID, askedBy: a.DecisionID}
}

func (c *Claim) denied(a *approval) Reservation {
	reason := ""
	if a.Reason != "" {
		reason = " (" + a.Reason + ")"
	}
	did := "refused"
	if a.WithdrawnFrom != "" {
		did = "withdrawn the approval of"
	}
	finding := c.Approval.Source(decision.ApprovalDenied, "a person has %s this call to %s%s; do not repeat it", did, tool.Quoted(c.Tool), reason)
	refused := blocked(finding, decision.Impossible)
	refused.ApprovalID = a.ID
	return refused
}

func (a *approval) indexKeys() []string {
	keys := []string{listedPrefix + string(a.State) + "/" + stamp(a.Requested) + "/" + a.ID}
	if a.State == decision.StatePending {
		keys = append(keys, pendingPrefix+groupOf(&a.Subject)+"/"+stamp(a.Expires)+"/"+a.ID)
	}
	return keys
}

// setState writes the approval in a new state, with all that points at it.
func (a *approval) setState(tx *txn, state decision.State, expires time.Time) {
	if a.State == decision.StatePending {
		tx.dropPost(&a.Approval)
	}
	if a.State != "" {
		for _, key := range a.indexKeys() {
			tx.Delete(key)
		}
	}
	a.State = state
	a.Expires = expires
	for _, key := range a.indexKeys() {
		tx.Put(key, []byte(a.ID), expires)
	}

	sizeKey := unspentPrefix + callerOf(&a.Subject) + "/" + a.ID
	if state == decision.StateSpent {
		tx.Delete(a.Slot)
		tx.Delete(sizeKey)
	} else {
		tx.Put(a.Slot, []byte(a.ID), expires)
		putSize(tx, sizeKey, &a.Subject, expires)
	}
	if state == decision.StateDenied && a.DeniedSlot != "" {
		tx.Put(a.DeniedSlot, []byte(a.ID), expires)
	}
	save(tx, approvalPrefix+a.ID, a, expires)
}

// refundApproval does nothing if the call has asked again meanwhile.
func (c *Claim) refundApproval(tx *txn, id string) {
	if c.Approval == nil {
		return
	}
	a := tx.approval(id)
	if a != nil && a.State == decision.StateSpent && tx.Get(a.Slot) == nil {
		a.setState(tx, decision.StateApproved, a.Expires)
	}
}
