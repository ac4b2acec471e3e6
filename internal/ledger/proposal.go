package ledger

import (
	"cmp"
	"time"
)

// A vendor may keep a turn, and a client may fetch it again. Each proposed call
// that has spent something leaves a mark, so that it then passes for nothing.

const (
	proposedPrefix = "proposed/"
	// proposedLife is as long as vendors keep a turn by default.
	proposedLife = 30 * 24 * time.Hour
)

// A Proposal is what a claim for a model's call has beside its subject.
type Proposal struct {
	// ID tells the call from any other with the same arguments. It is empty if nothing does.
	ID string
	// IsFetched says that the call is read from a turn that the vendor keeps. In
	// a new turn a known id proves nothing, since some servers repeat them.
	IsFetched bool
}

func (c *Claim) proposedKey() string {
	return proposedPrefix + hash(groupOf(&c.Subject), c.Proposal.ID, cmp.Or(string(c.RealArguments), string(c.Arguments)))
}

// hasPaid reports whether the claim is for a proposed call that has passed before.
func (c *Claim) hasPaid(tx *txn) bool {
	return c.Proposal.IsFetched && c.Proposal.ID != "" && tx.Get(c.proposedKey()) != nil
}

func (c *Claim) markPaid(tx *txn) {
	if c.Proposal.ID != "" {
		save(tx, c.proposedKey(), true, tx.Now().Add(proposedLife))
	}
}

func (c *Claim) unmarkPaid(tx *txn) {
	if c.Proposal.ID != "" {
		tx.Delete(c.proposedKey())
	}
}
