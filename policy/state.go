package policy

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
	"toolgate.example/toolgate/policy/internal/ledger"
	"toolgate.example/toolgate/policy/internal/need"
	"toolgate.example/toolgate/policy/internal/rules"
)

const (
	storeTimeout = 5 * time.Second
	waitStep     = 100 * time.Millisecond
)

// claim gives the spellings of one address one form, or each would have keys of its own.
func (c *check) claim(needs need.Set) *ledger.Claim {
	call := &c.decision.Calls[0]
	claim := &ledger.Claim{ID: c.decision.ID, Set: needs, Subject: decision.Subject{
		Pack: c.pack.name, Caller: c.decision.Caller, Tool: call.Name, Arguments: call.Arguments,
	}}
	if c.request.Via != ViaDispatch { // whose address is that of a replica
		claim.Host = strings.Clone(c.target.hostname)
		claim.Path = strings.Clone(c.target.normal)
	}
	if c.route != nil {
		claim.Path = strictjson.Fold(claim.Path)
		if c.request.Method != http.MethodPost {
			claim.Method = strings.Clone(c.request.Method)
		}
	}
	return claim
}

// settleState asks the ledger about a call that every policy has passed.
func (c *check) settleState(ctx context.Context, in *rules.Input) {
	d := &c.decision
	needs := &in.Needs
	if !needs.IsEmpty() {
		claim := c.claim(needs.Set)
		claim.Continues = in.Continues
		settled, err := c.await(ctx, claim)
		if err != nil {
			if !errors.Is(ctx.Err(), context.Canceled) { // a client that leaves is no fault of the store's
				slog.Error("the store failed", "decision_id", d.ID, "error", err)
			}
			c.refuse(dialect.Faultf(decision.StoreUnavailable, "this request was not passed on, because toolgate's store does not answer; repeat it later"))
			d.Effect = decision.Impossible
			if len(needs.Keys) > 0 {
				d.Effect = decision.Unknown
			}
			return
		}
		c.apply(&settled, needs)
		if settled.Verdict != decision.Allow {
			return
		}
	}
	if len(needs.ShadowBudgets) > 0 {
		settled, err := c.engine.shadowLedger.Settle(ctx, c.claim(need.Set{Budgets: needs.ShadowBudgets}), ctx.Err)
		if err == nil && settled.Verdict != decision.Allow {
			d.Findings = append(d.Findings, settled.Finding)
		}
	}
}

func (c *check) apply(settled *ledger.Settlement, needs *rules.Needs) {
	d := &c.decision
	d.Effect = settled.Effect
	d.ApprovalID = settled.ApprovalID
	d.Wire.RetryAfter = settled.RetryAfter
	switch settled.Verdict {
	case decision.Allow:
		d.Wire.RunsOnce = true
		if len(needs.Keys) > 0 {
			c.ticket.Store = settled.StoreID
			c.ticket.ErrorBodies = needs.ErrorBodies
		}
	case decision.Replay:
		c.replays = true
		d.Wire.Stored = settled.Stored
		d.Result = resultOf(settled.Stored)
	default:
		d.Findings = append(d.Findings, settled.Finding)
		return
	}
	if needs.Approval != nil {
		d.Details.ApprovalPresent = new(settled.ApprovalID != "")
	}
}

// resultOf quotes a body that is not JSON.
func resultOf(stored *decision.Stored) []byte {
	if stored == nil || len(stored.Body) == 0 {
		return nil
	}
	if _, err := strictjson.Parse(stored.Body); err != nil {
		return []byte(strictjson.Quote(string(stored.Body)))
	}
	return stored.Body
}

// await settles a claim and, while it is pending, again for as long as its rule waits.
func (c *check) await(ctx context.Context, claim *ledger.Claim) (ledger.Settlement, error) {
	ctx, cancel := rules.BeforeDeadline(ctx)
	defer cancel()
	settled, err := c.settleOnce(ctx, claim)
	if err != nil || settled.Verdict != decision.Pending || c.engine.options.Offline {
		return settled, err
	}
	waiting, stop := context.WithTimeout(ctx, claim.Approval.Wait)
	defer stop()
	for settled.Verdict == decision.Pending {
		select {
		case <-waiting.Done():
			return settled, nil
		case <-time.After(waitStep):
		}
		if again, err := c.settleOnce(ctx, claim); err == nil {
			settled = again
		}
	}
	return settled, nil
}

// settleOnce lets a write run to its end even if the check is given up, so that
// it is known what there is to give back.
func (c *check) settleOnce(ctx context.Context, claim *ledger.Claim) (ledger.Settlement, error) {
	type answer struct {
		ledger.Settlement
		err error
	}
	e := c.engine
	pack := c.pack
	answered := make(chan answer)
	e.background.Go(func() {
		writing, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
		defer cancel()
		settled, err := e.ledger().Settle(writing, claim, ctx.Err)
		if err == nil && settled.Asked != nil {
			e.announce(pack, settled.Asked)
		}
		if ctx.Err() == nil {
			select {
			case answered <- answer{settled, err}:
				return
			case <-ctx.Done():
			}
		}
		if err == nil && settled.Verdict == decision.Allow {
			e.persist(claim.ID, func(ctx context.Context) error { return e.ledger().Undo(ctx, claim, &settled) })
		}
	})
	select {
	case one := <-answered:
		return one.Settlement, one.err
	case <-ctx.Done():
		return ledger.Settlement{}, ctx.Err()
	}
}
