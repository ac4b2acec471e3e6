package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"

	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// Fail ends an exchange that a front end cannot complete, and returns the
// decision to send in place of a response. The effect is what the front end
// knows of a call: impossible or unknown. checked is zero if there was no check.
//
// Fail always audits a refusal of its own. [Response.ReplyToOutage] does not:
// it has the rules judge the outage as the response.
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

// An Outage is an upstream's failure to give a whole answer.
type Outage struct {
	Status int
	// Unreached says that the upstream cannot have got the request.
	Unreached bool
	// Message is shown to the caller.
	Message string
}

// ReplyToOutage ends an exchange whose upstream failed before any of the response
// was sent on, and returns the reply to send. request is the answer that allowed it.
func (r *Response) ReplyToOutage(ctx context.Context, request *Answer, outage Outage) *decision.Reply {
	if !r.hasHead {
		r.Headers(ctx, Head{Status: outage.Status, Header: http.Header{}, Unreached: outage.Unreached, BrokenOff: true})
	}
	r.Abort(ctx)

	d := request.Decision
	d.Code = decision.UpstreamUnavailable
	d.Policy = ""
	d.Findings = []decision.Finding{{Code: d.Code, Message: outage.Message}}
	d.Effect = cmp.Or(r.decision.Effect, outage.effect())
	denial := &protocol.Denial{Decision: d, Client: r.exchange.Client, StatusOverride: outage.Status}
	denial.Client.StatusOnly = true
	reply := protocol.Deny(denial)
	mayHaveRun := d.Stage == decision.StageCall && d.Effect != decision.Impossible
	if !mayHaveRun {
		reply.Header.Del("X-Should-Retry")
	}
	for _, header := range request.probeHeaders {
		reply.Header.Set(header.Name, header.Value)
	}
	reply.Header = r.withProbeStatus(Release{Header: reply.Header}).Header
	return reply
}

func (o Outage) effect() decision.Effect {
	if o.Unreached {
		return decision.Impossible
	}
	return decision.Unknown
}
