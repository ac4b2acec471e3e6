package policy

import (
	"context"
	"encoding/json"

	"toolgate.example/toolgate/internal/approvals"
	"toolgate.example/toolgate/policy/decision"
)

// A Desk is one person's view of approvals and effects. Each error of its
// methods is a [*decision.Refusal].
type Desk approvals.Desk

// AsOperator may see and do everything. The program must have checked who asks.
func (e *Engine) AsOperator() *Desk { return (*Desk)(e.inner().Approvals().AsOperator()) }

// AsBearer is for the holder of a JWT, in the packs that verify it and for the
// tools whose approvers it has a scope of.
func (e *Engine) AsBearer(ctx context.Context, token string) (*Desk, error) {
	desk, err := e.inner().Approvals().AsBearer(ctx, token)
	return (*Desk)(desk), err
}

// Approvals lists those in a state, by default the pending ones, oldest first.
func (d *Desk) Approvals(ctx context.Context, state decision.State, cursor string, limit int) (decision.Page[decision.Approval], error) {
	return d.inner().Approvals(ctx, state, cursor, limit)
}

// Approval returns one by its id.
func (d *Desk) Approval(ctx context.Context, id string) (decision.Approval, error) {
	return d.inner().Approval(ctx, id)
}

// Approve lets the identical call through, once.
func (d *Desk) Approve(ctx context.Context, id, reason string) (decision.Approval, error) {
	return d.inner().Approve(ctx, id, reason)
}

// Deny refuses the call until the approval expires. Its caller is told the reason.
func (d *Desk) Deny(ctx context.Context, id, reason string) (decision.Approval, error) {
	return d.inner().Deny(ctx, id, reason)
}

// Withdraw takes back an approval that is not spent. The call is then denied.
func (d *Desk) Withdraw(ctx context.Context, id, reason string) (decision.Approval, error) {
	return d.inner().Withdraw(ctx, id, reason)
}

// Attempts lists the calls whose effect is unknown, which is the default, or those in flight.
func (d *Desk) Attempts(ctx context.Context, state decision.State, cursor string, limit int) (decision.Page[decision.Attempt], error) {
	return d.inner().Attempts(ctx, state, cursor, limit)
}

// Attempt returns one by the id of the decision that let it through.
func (d *Desk) Attempt(ctx context.Context, id string) (decision.Attempt, error) {
	return d.inner().Attempt(ctx, id)
}

// Resolve says what an unknown effect was. A result, which may be left out, is
// what repeats of a committed call are then answered with.
func (d *Desk) Resolve(ctx context.Context, id string, effect decision.Effect, result json.RawMessage) (decision.Attempt, error) {
	return d.inner().Resolve(ctx, id, effect, result, "")
}

func (d *Desk) inner() *approvals.Desk { return (*approvals.Desk)(d) }
