package ledger

import (
	"cmp"
	"context"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A Claim is a call that every rule has passed, with what it needs of the ledger.
type Claim struct {
	ID string // of its decision
	decision.Subject
	tool.State

	// RealArguments are set if the subject's have placeholders. They are never stored.
	RealArguments []byte

	Proposal Proposal // zero for a call

	// OnlyAsks asks for the approval, if nobody has yet, and spends nothing. It is for a proposal.
	OnlyAsks bool

	// Announces puts a new approval in the outbox, for the pack's webhook.
	Announces bool

	// Continues says that the call claims to bring input that the tool asked for.
	Continues bool
	// Digest stands for the arguments of a call with no key, if its tool can ask for input.
	Digest string

	// Session and CallID are the client's names for the call, by which it may cancel it.
	Session, CallID string
	Arrived         time.Time
	// Waiting is the Watch of the last Reservation, while the call waits for a person.
	Waiting *Watch

	// Witness is nil for a claim that leaves nothing in the history.
	Witness Witness

	hasOldRecords bool // the store has records with no pack-wide slots
}

// A Reservation is the ledger's answer to a claim.
type Reservation struct {
	Verdict    decision.Verdict
	Finding    decision.Finding // why, if it is blocked or pending
	Effect     decision.Effect
	ApprovalID string
	RetryAfter time.Duration
	Stored     *tool.StoredResult // of a replay
	Asked      *decision.Approval // if this call is the first to ask for it
	StoreID    string

	// Round is for [Ledger.AllowRound], should a call with no key ask for input.
	Round string
	// Watch is nil if a pending call must not wait, because it may have been cancelled.
	Watch *Watch

	Receipt Receipt
	priorID string // of the attempt that the call repeats
	askedBy string // the decision that asked for a pending approval

	// What Undo needs.
	spentAt  time.Time // zero if neither budget nor approval was spent
	before   Outcome   // of the attempt
	answered *question
}

func blocked(finding decision.Finding, effect decision.Effect) Reservation {
	return Reservation{Verdict: decision.Block, Finding: finding, Effect: effect}
}

// Reserve answers a claim, and spends what it needs if it is allowed. It
// changes nothing if checkErr returns an error, for a check that was given up.
func (l *Ledger) Reserve(ctx context.Context, claim *Claim, checkErr func() error) (Reservation, error) {
	c, err := l.afterUpgrade(ctx, claim)
	if err != nil {
		return Reservation{}, err
	}
	var reserved Reservation
	err = l.update(ctx, c.scope(), func(tx *txn) error {
		store.Prefetch(tx.Tx, c.firstReads()...)
		reserved = c.reserveUnlessCancelled(tx)
		reserved.StoreID = tx.StoreID()
		c.record(tx, &reserved)
		return checkErr()
	})
	return reserved, err
}

// decisionID is the id that the caller is told. A claim's may go on with the
// number of a proposed call, or with what an allowed dispatch is told.
func (c *Claim) decisionID() string {
	if end := strings.IndexAny(c.ID, "/."); end >= 0 {
		return c.ID[:end]
	}
	return c.ID
}

// EffectBefore is the effect that stands once an allowed call is undone.
func (r *Reservation) EffectBefore() decision.Effect {
	return cmp.Or(r.before.Effect, decision.Impossible)
}

// scope names the claims that share this one's limits. Their transactions run one at a time.
func (c *Claim) scope() string {
	if c.Approval != nil || isLarge(&c.Subject) {
		return callerOf(&c.Subject)
	}
	return groupOf(&c.Subject)
}

// firstReads are the keys that a claim reads whatever the store holds.
func (c *Claim) firstReads() []string {
	var keys []string
	for i := range c.Keys {
		keys = append(keys, c.slots(byKey, &c.Keys[i])...)
		keys = append(keys, c.slots(byArguments, &c.Keys[i])...)
	}
	if c.Approval != nil {
		keys = append(keys, cancelledPrefix+callerOf(&c.Subject), c.askedSlot(addressOf(&c.Subject)), c.deniedSlot())
	}
	return keys
}

// reserve answers a repeat from its earlier attempt. A new call must pass the
// limits, the budgets and then the approval.
func (c *Claim) reserve(tx *txn) Reservation {
	if c.hasPaid(tx) {
		return Reservation{Verdict: decision.Allow}
	}
	prior, dropped := c.findPrior(tx)
	if prior != nil {
		reserved := c.answerRepeat(tx, prior)
		reserved.priorID = prior.ID
		return reserved
	}
	if reserved, isFree := c.continueRound(tx); isFree {
		return reserved
	}
	if refused, isFull := c.overAttemptLimits(tx); isFull {
		return refused
	}
	if refused, isSpent := c.overBudget(tx); isSpent {
		return refused
	}
	if c.OnlyAsks {
		return c.askOnly(tx)
	}
	reserved := c.spendApproval(tx)
	if reserved.Verdict != decision.Allow {
		return reserved
	}

	c.spendBudgets(tx)
	c.markPaid(tx)
	for _, a := range dropped {
		a.setState(tx, decision.StateImpossible)
	}
	c.startAttempt(tx, reserved.ApprovalID)
	reserved.Round = c.round(reserved.ApprovalID)
	reserved.spentAt = tx.Now()
	reserved.before.Effect = decision.Impossible
	return reserved
}

const (
	undonePrefix = "undone/"
	// undoneLife is far longer than a write is retried.
	undoneLife = time.Hour
)

// Undo gives back what a call spent that was allowed, and whose check was given
// up before the proxy learnt of that. It may be repeated: it marks the claim, or
// a retry would give back what another call has spent since.
func (l *Ledger) Undo(ctx context.Context, claim *Claim, reserved *Reservation) error {
	return l.update(ctx, claim.scope(), func(tx *txn) error {
		if tx.Get(undonePrefix+claim.ID) != nil {
			return nil
		}
		save(tx, undonePrefix+claim.ID, true, tx.Now().Add(undoneLife))
		if a := tx.attempt(claim.ID); a != nil {
			a.close(tx, claim.ID, &reserved.before)
		}
		if reserved.answered != nil {
			addQuestion(tx, claim.roundHash(), *reserved.answered)
		}
		if !reserved.spentAt.IsZero() {
			claim.unmarkPaid(tx)
			claim.refundBudgets(tx, reserved.spentAt)
			claim.refundApproval(tx, reserved.ApprovalID)
		}
		if claim.Witness != nil {
			tx.Record(claim.Witness.Undone(reserved))
		}
		return nil
	})
}
