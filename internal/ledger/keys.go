package ledger

import (
	"cmp"
	"context"
	"slices"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// keySlot is where the attempt that has a key is noted.
func (c *Claim) keySlot(key *tool.Key) string {
	if key.Value == "" {
		return "key/" + slotOf(&c.Subject, "", c.Method+key.Digest)
	}
	return "key/" + slotOf(&c.Subject, key.Value)
}

// argumentSlot is taken while an attempt has no valid result: models invent a
// new key when they retry.
func (c *Claim) argumentSlot(key *tool.Key) string {
	return "arguments/" + slotOf(&c.Subject, c.Method+key.Digest)
}

// earlier finds the attempt that stands in a claim's way, and whether by its key.
func (c *Claim) earlier(b *book) (_ *attempt, _ *tool.Key, byKey bool) {
	for _, byKey := range [...]bool{true, false} {
		for i := range c.Keys {
			slot := c.argumentSlot(&c.Keys[i])
			if byKey {
				slot = c.keySlot(&c.Keys[i])
			}
			if id := b.Get(slot); id != nil {
				if a := b.attempt(string(id)); a != nil {
					return a, &c.Keys[i], byKey
				}
			}
		}
	}
	return nil, nil, false
}

// byKey answers a call that has been seen before.
func (c *Claim) byKey(b *book) (_ Settlement, known bool) {
	a, key, byKey := c.earlier(b)
	if a == nil {
		return Settlement{}, false
	}
	name := tool.Quoted(c.Tool)
	mayRunAgain := !slices.ContainsFunc(c.Keys, func(k tool.Key) bool { return !k.UpstreamIdempotent })
	switch {
	case !slices.Contains(a.ArgumentSlots, c.argumentSlot(key)):
		return blocked(key.Source(decision.KeyReused,
			"this idempotency key was used for a call to %s with other arguments; use a new key for a new call", name), a.effectSoFar()), true
	case byKey && (a.resumedBy(c) || (a.State == decision.StateUnknown && mayRunAgain)):
		settled := Settlement{Verdict: decision.Allow, ApprovalID: a.ApprovalID, before: Outcome{Effect: decision.Unknown, Cause: a.Cause}}
		if a.resumedBy(c) {
			settled.before = Outcome{}
		}
		a.runAgain(b, c)
		return settled, true
	case a.State == decision.StateInFlight:
		return blocked(key.Source(decision.InFlight,
			"the same call to %s is still running (%s); wait, and repeat it unchanged for its result", name, a.ID), decision.Unknown), true
	case a.State == decision.StateUnknown:
		return blocked(key.Source(decision.EffectUnknown,
			"the same call to %s was made before (%s), and may have happened; a person must find out before it runs again", name, a.ID), decision.Unknown), true
	case a.Malformed:
		return blocked(key.Source(decision.InvalidResult,
			"the same call to %s ran before and its action did happen, so do not repeat it; its result was malformed", name), decision.Committed), true
	}
	return Settlement{Verdict: decision.Replay, Effect: decision.Committed, Stored: a.Stored, ApprovalID: a.ApprovalID}, true
}

func (a *attempt) effectSoFar() decision.Effect { return cmp.Or(a.Effect, decision.Unknown) }

// EffectSoFar is for a call that another policy has blocked, whose key may have run before.
func (l *Ledger) EffectSoFar(ctx context.Context, claim *Claim) (effect decision.Effect, err error) {
	err = l.store.View(ctx, within(func(b *book) error {
		effect = decision.Impossible
		if a, _, _ := claim.earlier(b); a != nil {
			effect = a.effectSoFar()
		}
		return nil
	}))
	return effect, err
}
