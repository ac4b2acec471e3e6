package ledger

import (
	"cmp"
	"context"
	"slices"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A slotKind is one of the two ways in which a repeat finds its attempt.
type slotKind string

const (
	byKey slotKind = "key/"
	// byArguments slots are held while an attempt has no valid result, because
	// models invent a new key when they retry.
	byArguments slotKind = "arguments/"

	packWide = "pack-"
	// baselineWide starts what a baseline keeps across packs, so that no pack's name can collide with it.
	baselineWide = "baseline-"
)

// slotParts tell a call from the others of its group.
func (c *Claim) slotParts(kind slotKind, key *tool.Key) []string {
	switch {
	case kind == byArguments:
		return []string{c.Method + key.Digest}
	case key.Value == "": // the arguments are the key
		return []string{"", c.Method + key.Digest}
	default:
		return []string{key.Value}
	}
}

func (c *Claim) slotAt(at address, kind slotKind, key *tool.Key) string {
	return string(kind) + hashAt(at, &c.Subject, c.slotParts(kind, key)...)
}

func (c *Claim) slotInPack(kind slotKind, key *tool.Key) string {
	if key.Owner.Baseline != "" {
		owned := decision.Subject{Pack: key.Owner.Baseline, Caller: key.Owner.Caller, Tool: c.Tool}
		return baselineWide + string(kind) + hashInPack(&owned, c.slotParts(kind, key)...)
	}
	return packWide + string(kind) + hashInPack(&c.Subject, c.slotParts(kind, key)...)
}

// slots are those that a new attempt takes for one key.
func (c *Claim) slots(kind slotKind, key *tool.Key) []string {
	return []string{c.slotAt(addressOf(&c.Subject), kind, key), c.slotInPack(kind, key)}
}

// A priorAttempt is an attempt that stands in a claim's way.
type priorAttempt struct {
	*attempt
	key           *tool.Key // the claim's, by which it was found
	foundBy       slotKind
	sameAddress   bool
	sameArguments bool
}

// findPrior returns nil if the call may start. If it starts afresh, dropped has
// the attempts, by id, whose questions the client has left unanswered.
func (c *Claim) findPrior(tx *txn) (prior *priorAttempt, dropped map[string]*attempt) {
	dropped = map[string]*attempt{}
	for _, kind := range []slotKind{byKey, byArguments} {
		for i := range c.Keys {
			found := c.findPriorBy(tx, kind, &c.Keys[i])
			if found == nil {
				continue
			}
			startsAfresh := found.Paused && found.sameArguments && !c.Continues
			if !startsAfresh {
				return found, nil
			}
			dropped[found.ID] = found.attempt
		}
	}
	return nil, dropped
}

// findPriorBy looks at the claim's own address first, and then at the others.
func (c *Claim) findPriorBy(tx *txn, kind slotKind, key *tool.Key) *priorAttempt {
	slots := c.slots(kind, key)
	for _, at := range c.oldAddresses(tx) {
		slots = append(slots, c.slotAt(at, kind, key))
	}
	for i, slot := range slots {
		a := tx.attemptIn(slot)
		if a == nil {
			continue
		}
		// An attempt from before the upgrade has only the slot of its own address.
		argumentSlots := append(c.slots(byArguments, key), c.slotAt(addressOf(&a.Subject), byArguments, key))
		return &priorAttempt{
			attempt:       a,
			key:           key,
			foundBy:       kind,
			sameAddress:   i == 0,
			sameArguments: overlap(a.ArgumentSlots, argumentSlots),
		}
	}
	return nil
}

func overlap(some, others []string) bool {
	return slices.ContainsFunc(some, func(slot string) bool { return slices.Contains(others, slot) })
}

// answerRepeat answers a call that has been seen before.
func (c *Claim) answerRepeat(tx *txn, prior *priorAttempt) Reservation {
	isSameCall := prior.sameAddress && prior.sameArguments && prior.foundBy == byKey
	mayHaveRun := prior.State == decision.StateUnknown
	switch {
	case isSameCall && prior.NeedsInput && c.Continues && c.continuesApproved(prior.attempt):
		prior.runAgain(tx, c)
		return Reservation{Verdict: decision.Allow, ApprovalID: prior.ApprovalID}
	case isSameCall && mayHaveRun && c.isUpstreamIdempotent():
		before := Outcome{Effect: decision.Unknown, Cause: prior.Cause}
		prior.MayHaveRun = true
		prior.runAgain(tx, c)
		return Reservation{Verdict: decision.Allow, ApprovalID: prior.ApprovalID, before: before}
	case prior.sameAddress && prior.sameArguments && prior.State == decision.StateCommitted && !prior.Malformed:
		return Reservation{Verdict: decision.Replay, Effect: decision.Committed, Stored: prior.Stored, ApprovalID: prior.ApprovalID}
	default:
		return blocked(prior.objection(tool.Quoted(c.Tool)), prior.effectSoFar())
	}
}

// baselineDigest stands for what a baseline's approver is shown. It is empty if no baseline asks.
func (c *Claim) baselineDigest() string {
	if c.Approval == nil || !c.Approval.Askers.HasBaseline() {
		return ""
	}
	return hash(c.Approval.Digest)
}

// continuesApproved is false if a key's ignore would let a later round change what a baseline's approver saw.
func (c *Claim) continuesApproved(a *attempt) bool {
	return c.baselineDigest() == "" || c.baselineDigest() == a.BaselineDigest
}

func (c *Claim) isUpstreamIdempotent() bool {
	return !slices.ContainsFunc(c.Keys, func(key tool.Key) bool { return !key.UpstreamIdempotent })
}

// objection says why a repeat neither runs nor gets a replay. Another address
// may be another server, so it is never given the first one's result.
func (p *priorAttempt) objection(name string) decision.Finding {
	source := p.key.Source
	switch {
	case !p.sameArguments && p.sameAddress:
		return source(decision.KeyReused,
			"this idempotency key was used for a call to %s with other arguments; use a new key for a new call", name)
	case !p.sameArguments:
		return source(decision.KeyReused,
			"this idempotency key was used for a call to %s with other arguments, at another address (%s); this call has not run", name, p.ID)
	case p.State == decision.StateInFlight && p.sameAddress:
		return source(decision.InFlight,
			"the same call to %s is still running (%s); wait, and repeat it unchanged for its result", name, p.ID)
	case p.State == decision.StateInFlight:
		return source(decision.InFlight,
			"the same call to %s is still running at another address (%s); wait, and repeat it unchanged there for its result", name, p.ID)
	case p.State == decision.StateUnknown:
		return source(decision.EffectUnknown,
			"the same call to %s was made before (%s), and may have happened; a person must find out before it runs again", name, p.ID)
	case p.Malformed:
		return source(decision.InvalidResult,
			"the same call to %s ran before and its action did happen, so do not repeat it; its result was malformed", name)
	default:
		return source(decision.KeyReused,
			"the same call to %s ran before at another address (%s) and its action did happen, so do not repeat it", name, p.ID)
	}
}

func (a *attempt) effectSoFar() decision.Effect { return cmp.Or(a.Effect, decision.Unknown) }

// PriorEffect is the effect of a call that a rule has blocked, whose key may have run before.
func (l *Ledger) PriorEffect(ctx context.Context, claim *Claim) (decision.Effect, error) {
	c, err := l.afterUpgrade(ctx, claim)
	if err != nil {
		return "", err
	}
	effect := decision.Impossible
	err = l.view(ctx, func(tx *txn) error {
		if prior, _ := c.findPrior(tx); prior != nil {
			effect = prior.effectSoFar()
		}
		return nil
	})
	return effect, err
}
