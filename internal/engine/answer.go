package engine

import (
	"context"
	"encoding/json"
	"net/http"

	"toolgate.example/toolgate/internal/headers"
	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// An Answer is the decision on a request, and what a front end must do about it.
// If the request is not allowed, the front end sends the decision's Reply.
type Answer struct {
	decision.Decision
	// Exchange is what the judge of the response needs.
	Exchange Exchange
	// Body, if set, is the request as the rules have edited it. It replaces the
	// client's, and is never compressed. The front end sees to content-length.
	Body []byte
	// RunsOnce says that the proxy must not retry the request.
	RunsOnce bool
	// TokenHeader, if set, must not reach the upstream, which may be a vendor.
	TokenHeader string

	baselineTokenHeader string
	probeHeaders        []headers.Header
}

// ClientHeaders are to be added to the response to an allowed request.
func (a *Answer) ClientHeaders() []headers.Header {
	return append(headers.ForClient(&a.Decision), a.probeHeaders...)
}

// HeadersToRemove lists those of an allowed request that the upstream must not get.
func (a *Answer) HeadersToRemove(sent http.Header) []string {
	var names []string
	if a.TokenHeader != "" {
		names = append(names, a.TokenHeader)
	}
	if a.baselineTokenHeader != "" {
		names = append(names, a.baselineTokenHeader)
	}
	if a.RunsOnce {
		names = append(names, headers.Retry...)
	}
	if a.Body != nil {
		names = append(names, "content-encoding")
	}
	return append(names, headers.Forged(sent)...)
}

// answer turns a judgement into what the front end gets. Nothing in it points into the body.
func (e *Engine) answer(ctx context.Context, c *check, judged *judgement) Answer {
	a := Answer{Decision: c.decision(judged), RunsOnce: judged.runsOnce}
	if c.pack != nil {
		a.TokenHeader = c.pack.Written().TokenHeader()
		a.baselineTokenHeader = c.baselineTokenHeader
	}
	switch {
	case !a.Allowed():
		if a.Effect == "" && a.Stage == decision.StageCall {
			a.Effect = decision.Impossible
		}
		if a.Verdict != decision.Replay && judged.reservation.Effect == "" {
			if prior := e.lookupPriorEffect(ctx, c); prior != "" {
				a.Effect = prior
				judged.reservation.Receipt = ledger.Receipt{} // its row lacks that
			}
		}
		a.Reply = e.reply(c, &a.Decision, judged)
	case !c.wasJudged():
	case c.transport.Dispatch:
		a.ID += dispatchSuffix(c.pack.Name(), c.input.Calls[0].Name, c.input.Caller.ID)
	default:
		a.Exchange = planResponse(c, judged)
		a.Body = judged.body
	}
	if isProbe(c.request) {
		e.answerProbe(ctx, c, &a)
	}
	return a
}

func (c *check) decision(judged *judgement) decision.Decision {
	d := decision.Decision{
		ID:         c.id,
		Stage:      c.input.Stage,
		Caller:     tool.KnownID(&c.input.Caller),
		Findings:   judged.Findings,
		Details:    judged.Details,
		Edits:      judged.edits,
		Effect:     judged.reservation.Effect,
		ApprovalID: judged.reservation.ApprovalID,
	}
	if c.pack != nil {
		d.Pack = c.pack.Label()
	}
	d.Details.RequestedTools = c.read.Names()
	for _, call := range c.input.Calls {
		d.Calls = append(d.Calls, decision.Call{Name: call.Name, Arguments: json.RawMessage(call.JSON)})
	}
	setVerdict(&d)
	if judged.reservation.Verdict == decision.Replay {
		d.Verdict = decision.Replay
		d.Result = storedJSON(judged.reservation.Stored)
	}
	return d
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
