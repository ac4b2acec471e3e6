package ledger

import (
	"context"
	"time"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A Claim is a call that every other policy has passed.
type Claim struct {
	ID string // of its decision
	decision.Subject
	tool.State
	Continues bool // it brings the input that an earlier answer asked for
}

// A Settlement is the ledger's answer.
type Settlement struct {
	Verdict    decision.Verdict
	Finding    decision.Finding // why, if it is blocked or pending
	Effect     decision.Effect
	ApprovalID string
	RetryAfter time.Duration
	Stored     *tool.StoredResult // of a replay
	Asked      *decision.Approval // if this call is the first to ask for it
	StoreID    string
	Round      string // of a call with no key, for the case that the tool asks for input

	spentAt time.Time // zero if neither budget nor approval was spent
	before  Outcome   // what Undo takes the attempt back to
}

func blocked(finding decision.Finding, effect decision.Effect) Settlement {
	return Settlement{Verdict: decision.Block, Finding: finding, Effect: effect}
}

// Settle answers a claim. It spends nothing if wanted says that the check has been given up.
func (l *Ledger) Settle(ctx context.Context, claim *Claim, wanted func() error) (settled Settlement, err error) {
	err = l.store.Update(ctx, groupOf(&claim.Subject), within(func(b *book) error {
		settled = claim.settle(b)
		settled.StoreID = b.StoreID()
		return wanted()
	}))
	return settled, err
}

func (c *Claim) settle(b *book) Settlement {
	if settled, known := c.byKey(b); known {
		return settled
	}
	open := openPrefix + groupOf(&c.Subject) + "/"
	if len(c.Keys) > 0 && b.Count(open, afterAll(open+stamp(b.Now())), MaxUnknown) == MaxUnknown {
		return blocked(c.Keys[0].Source(decision.BudgetExceeded,
			"this caller has %d calls to it whose effect is unknown; a person must resolve some first", MaxUnknown), decision.Impossible)
	}
	if settled, exceeded := c.overBudget(b); exceeded {
		return settled
	}
	settled := c.byApproval(b)
	if settled.Verdict == decision.Allow {
		settled.spentAt = b.Now()
		settled.before.Effect = decision.Impossible
		c.spendBudgets(b)
		c.start(b, settled.ApprovalID)
	}
	return settled
}

// Undo gives back what a call spent that was allowed, and whose check was given
// up before the proxy learnt of that.
func (l *Ledger) Undo(ctx context.Context, claim *Claim, settled *Settlement) error {
	return l.store.Update(ctx, groupOf(&claim.Subject), within(func(b *book) error {
		if a := b.attempt(claim.ID); a != nil {
			a.record(b, claim.ID, &settled.before)
		}
		if !settled.spentAt.IsZero() {
			claim.refundBudgets(b, settled.spentAt)
			claim.refundApproval(b, settled.ApprovalID)
		}
		return nil
	}))
}
