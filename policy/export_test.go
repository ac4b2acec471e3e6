package policy

import (
	"context"

	"toolgate.example/toolgate/internal/approvals"
	"toolgate.example/toolgate/internal/engine"
)

// Answer is Check, with what only toolgate's own front ends are told.
func (e *Engine) Answer(ctx context.Context, request Request) engine.Answer {
	answer := e.inner().Check(ctx, request.inner())
	answer.Ticket = answer.Exchange.Ticket()
	return answer
}

// Inner is the desk that toolgate's own console uses.
func (d *Desk) Inner() *approvals.Desk { return d.inner() }
