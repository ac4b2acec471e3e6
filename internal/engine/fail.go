package engine

import (
	"cmp"
	"context"
	"crypto/rand"

	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// Fail ends an exchange that a front end cannot complete, and returns the
// decision to send in place of a response. The effect is what the front end
// knows of a call: impossible or unknown. checked is zero if there was no check.
func (e *Engine) Fail(ctx context.Context, request *Request, checked *Answer, cause error, effect decision.Effect) decision.Decision {
	r := e.Respond(checked.Exchange)
	r.shadow = false // there is no response that could pass
	r.pack = pack.Named(e.Packs(), request.Pack)
	r.exchange.Host = request.Host
	r.exchange.Path = request.Path
	r.decision = decision.Decision{
		ID:       cmp.Or(checked.ID, rand.Text()),
		Stage:    cmp.Or(checked.Stage, decision.StageOffer),
		Pack:     checked.Pack,
		Caller:   checked.Caller,
		Findings: []decision.Finding{{Code: tool.CodeOf(cause), Message: cause.Error()}},
		Details:  decision.Details{RequestedTools: checked.Details.RequestedTools},
	}
	if checked.Stage == decision.StageCall {
		outcome := ledger.Outcome{Effect: decision.Impossible}
		if effect == decision.Unknown {
			r.decision.Stage = decision.StageResult
			outcome = ledger.Unknown("the exchange ended with no result that could be read")
		}
		r.closeCall(ctx, &outcome)
	}
	r.finish(ctx)
	return r.Decision()
}
