package approvals

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	defaultPage = 100
	maxPage     = 1000
	maxReason   = 1000
)

var approvalStates = []decision.State{decision.StatePending, decision.StateApproved, decision.StateDenied, decision.StateSpent}

func (d *Desk) query(state decision.State, cursor string, limit int) ledger.Query {
	if limit <= 0 {
		limit = defaultPage
	}
	return ledger.Query{State: state, Cursor: cursor, Limit: min(limit, maxPage), Guard: d.mayRead}
}

// writeContext outlives the request, or an action could be stored and not logged.
func writeContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
}

// Approvals lists those in a state, by default the pending ones, oldest first.
func (d *Desk) Approvals(ctx context.Context, state decision.State, cursor string, limit int) (decision.Page[decision.Approval], error) {
	state = cmp.Or(state, decision.StatePending)
	if !slices.Contains(approvalStates, state) {
		return decision.Page[decision.Approval]{}, badRequest("state must be pending, approved, denied or spent")
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return refusalOf(d.service.Ledger().Approvals(ctx, d.query(state, cursor, limit)))
}

// Approval returns one by its id.
func (d *Desk) Approval(ctx context.Context, id string) (decision.Approval, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return refusalOf(d.service.Ledger().Approval(ctx, id, d.mayRead))
}

// Approve lets the identical call through, once.
func (d *Desk) Approve(ctx context.Context, id, reason string) (decision.Approval, error) {
	return d.answer(ctx, id, "approve", decision.StateApproved, reason)
}

// Deny refuses the call until the approval expires. Its caller is told the reason.
func (d *Desk) Deny(ctx context.Context, id, reason string) (decision.Approval, error) {
	return d.answer(ctx, id, "deny", decision.StateDenied, reason)
}

func (d *Desk) answer(ctx context.Context, id, action string, state decision.State, reason string) (decision.Approval, error) {
	if len(reason) > maxReason {
		return decision.Approval{}, badRequest("the reason is over 1000 bytes; shorten it")
	}
	ctx, cancel := writeContext(ctx)
	defer cancel()
	answered, err := d.service.Ledger().Answer(ctx, id, state, d.name, reason, d.mayAct)
	if err == nil {
		d.log(action, &answered.Subject, decision.Decision{ApprovalID: id})
	}
	return refusalOf(answered, err)
}

// Attempts lists the calls whose effect is unknown, which is the default, or those in flight.
func (d *Desk) Attempts(ctx context.Context, state decision.State, cursor string, limit int) (decision.Page[decision.Attempt], error) {
	state = cmp.Or(state, decision.StateUnknown)
	if state != decision.StateUnknown && state != decision.StateInFlight {
		return decision.Page[decision.Attempt]{}, badRequest("state must be unknown or in_flight")
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return refusalOf(d.service.Ledger().Attempts(ctx, d.query(state, cursor, limit)))
}

// Attempt returns one by the id of the decision that let it through.
func (d *Desk) Attempt(ctx context.Context, id string) (decision.Attempt, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return refusalOf(d.service.Ledger().Attempt(ctx, id, d.mayRead))
}

// Resolve says what an unknown effect was. A result, which may be left out, is
// what repeats of a committed call are then answered with.
func (d *Desk) Resolve(ctx context.Context, id string, effect decision.Effect, result json.RawMessage) (decision.Attempt, error) {
	if effect != decision.Committed && effect != decision.Impossible {
		return decision.Attempt{}, badRequest("effect must be committed or impossible")
	}
	attempt, err := d.Attempt(ctx, id)
	if err != nil {
		return decision.Attempt{}, err
	}
	var stored *tool.StoredResult
	if len(result) > 0 && string(result) != "null" {
		if err := d.checkResult(ctx, &attempt.Subject, effect, result); err != nil {
			return decision.Attempt{}, err
		}
		stored = &tool.StoredResult{Status: http.StatusOK, ContentType: "application/json", Body: result}
	}
	ctx, cancel := writeContext(ctx)
	defer cancel()
	attempt, err = d.service.Ledger().Resolve(ctx, id, decision.State(effect), d.name, stored, d.mayAct)
	if err == nil {
		d.log("resolve", &attempt.Subject, decision.Decision{ID: attempt.ID, Effect: effect})
	}
	return refusalOf(attempt, err)
}

// checkResult holds a person's result to what the handler's would have to be.
func (d *Desk) checkResult(ctx context.Context, call *decision.Subject, effect decision.Effect, text []byte) error {
	result := tool.ParseResult(string(text))
	switch {
	case effect != decision.Committed:
		return badRequest("only a committed call has a result")
	case len(text) > ledger.MaxStored:
		return badRequest("the result is over 1 MiB; leave it out")
	case result.Broken != "":
		return badRequest("the result " + result.Broken)
	}
	if finding := d.service.CheckResult(ctx, call, result); finding != nil {
		return badRequest("the result does not fit the schema at " + finding.Rule + ", at " + cmp.Or(finding.Path, "its top") + "; mend it or leave it out")
	}
	return nil
}
