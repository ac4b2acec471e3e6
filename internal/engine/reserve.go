package engine

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/deadline"
	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// pollInterval is how often a call that waits for a person asks the ledger again.
const pollInterval = 100 * time.Millisecond

// reserve asks the ledger for what a call needs, once every rule has passed it.
func (e *Engine) reserve(ctx context.Context, s *subject, j *judgement) {
	needs := &j.Needs
	if s.recorded {
		if needs.Approval != nil {
			name := tool.Quoted(s.input.Calls[0].Name)
			j.Findings = append(j.Findings, needs.Approval.Source(decision.ApprovalRequired, "the call to %s would wait for a person's approval", name))
		}
		return
	}
	if !needs.IsEmpty() {
		e.reserveDurable(ctx, s, j)
		if j.settlement.Verdict != decision.Allow {
			return
		}
	}
	if len(needs.ShadowBudgets) > 0 {
		claim := newClaim(s, &s.input.Calls[0], tool.State{Budgets: needs.ShadowBudgets})
		settled, err := e.state.shadow.Settle(ctx, claim, ctx.Err)
		if err == nil && settled.Verdict != decision.Allow {
			j.Findings = append(j.Findings, settled.Finding)
		}
	}
}

func (e *Engine) reserveDurable(ctx context.Context, s *subject, j *judgement) {
	settled, err := e.await(ctx, s.pack, newClaim(s, &s.input.Calls[0], j.Needs.State))
	if err != nil {
		if !errors.Is(ctx.Err(), context.Canceled) { // a client that leaves is no fault of the store's
			slog.Error("the store failed", "decision_id", s.id, "error", err)
		}
		j.refuse(tool.Errorf(decision.StoreUnavailable, "this request was not passed on, because toolgate's store does not answer; repeat it later"))
		j.settlement.Effect = decision.Impossible
		if len(j.Needs.Keys) > 0 {
			j.settlement.Effect = decision.Unknown
		}
		return
	}
	j.settlement = settled
	j.runsOnce = settled.Verdict == decision.Allow
	if settled.Verdict != decision.Allow && settled.Verdict != decision.Replay {
		j.Findings = append(j.Findings, settled.Finding)
	} else if j.Needs.Approval != nil {
		j.Details.ApprovalPresent = new(settled.ApprovalID != "")
	}
}

// newClaim gives the spellings of one address one form, or each would have keys of its own.
func newClaim(s *subject, call *tool.Call, needs tool.State) *ledger.Claim {
	claim := &ledger.Claim{ID: s.id, State: needs, Continues: s.input.Continues}
	claim.Subject = decision.Subject{Pack: s.pack.Name(), Caller: s.input.Caller.ID, Tool: call.Name, Arguments: json.RawMessage(call.JSON)}
	if s.transport.Dispatch { // whose address is that of a replica
		claim.ID += dispatchSuffix(claim.Pack, claim.Tool, claim.Caller)
	} else {
		claim.Host = strings.Clone(s.target.Hostname)
		claim.Path = strings.Clone(s.target.Normal)
	}
	if s.routeMethod != "" {
		claim.Path = strictjson.Fold(claim.Path)
		if s.routeMethod != http.MethodPost {
			claim.Method = strings.Clone(s.routeMethod)
		}
	}
	return claim
}

// await settles a claim and, while it is pending, again for as long as its rule waits.
func (e *Engine) await(ctx context.Context, p *pack.Pack, claim *ledger.Claim) (ledger.Settlement, error) {
	ctx, cancel := deadline.Before(ctx)
	defer cancel()
	settled, err := e.settleOnce(ctx, p, claim)
	if err != nil || settled.Verdict != decision.Pending || e.options.Offline {
		return settled, err
	}
	waiting, stop := context.WithTimeout(ctx, claim.Approval.Wait)
	defer stop()
	for settled.Verdict == decision.Pending {
		select {
		case <-waiting.Done():
			return settled, nil
		case <-time.After(pollInterval):
		}
		if again, err := e.settleOnce(ctx, p, claim); err == nil {
			settled = again
		}
	}
	return settled, nil
}

// settleOnce lets a write run to its end even if the check is given up, so that
// it is known what there is to give back.
func (e *Engine) settleOnce(ctx context.Context, p *pack.Pack, claim *ledger.Claim) (ledger.Settlement, error) {
	type answer struct {
		ledger.Settlement
		err error
	}
	answered := make(chan answer)
	e.state.writes.Go(func() {
		writing, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
		defer cancel()
		settled, err := e.state.ledger().Settle(writing, claim, ctx.Err)
		if err == nil && settled.Asked != nil && !e.options.Offline {
			e.state.webhooks.Announce(p, settled.Asked)
		}
		if ctx.Err() == nil {
			select {
			case answered <- answer{settled, err}:
				return
			case <-ctx.Done():
			}
		}
		if err == nil && settled.Verdict == decision.Allow {
			e.state.retries.Go(claim.ID, func(ctx context.Context) error { return e.state.ledger().Undo(ctx, claim, &settled) })
		}
	})
	select {
	case one := <-answered:
		return one.Settlement, one.err
	case <-ctx.Done():
		return ledger.Settlement{}, ctx.Err()
	}
}

// storedJSON is a stored result as JSON. It quotes a body that is not.
func storedJSON(stored *tool.StoredResult) []byte {
	if stored == nil || len(stored.Body) == 0 {
		return nil
	}
	if _, err := strictjson.Parse(stored.Body); err != nil {
		return []byte(strictjson.Quote(string(stored.Body)))
	}
	return stored.Body
}
