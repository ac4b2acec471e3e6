package engine

import (
	"errors"
	"net/http"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/policy/decision"
)

// reply is the answer to a request that is not allowed.
func (e *Engine) reply(c *check, d *decision.Decision, judged *judgement) *decision.Reply {
	denial := c.denial(d, judged)
	if session := e.sessions.find(c); session != nil {
		session.unanswered.Add(-int64(len(c.read.Client.Awaiting())))
		if accepted := session.deny(denial); accepted != nil {
			return accepted
		}
		denial.Client.StatusOnly = true
	}
	challenge, isChallenged := c.challenge(denial)
	if !isChallenged {
		return protocol.Deny(denial)
	}
	denial.Client.StatusOnly = true // only the status starts a client's sign-in
	reply := protocol.Deny(denial)
	reply.Header.Set("Www-Authenticate", challenge.String())
	return reply
}

// denial is the decision on a request that is not allowed, with all that its reply needs.
func (c *check) denial(d *decision.Decision, judged *judgement) *protocol.Denial {
	denial := &protocol.Denial{
		Decision:   *d,
		Client:     c.read.Client,
		Cause:      c.readErr,
		RetryAfter: judged.reservation.RetryAfter,
		Stored:     judged.reservation.Stored,
		BadToken:   errors.Is(c.identityErr, identity.ErrUnauthenticated),
	}
	concealDecision(c.pack, &denial.Decision)
	if judged.HeaderMismatch {
		denial.Cause = protocol.ErrHeaderMismatch
	}
	denial.Client.StatusOnly = denial.Client.StatusOnly || c.transport.StatusOnly
	asksModel := d.Stage == decision.StageOffer && !c.read.IsRPC
	switch {
	case asksModel && c.pack != nil && d.Code.Status() == http.StatusForbidden:
		denial.StatusOverride = c.pack.DenyStatus()
	case errors.Is(c.readErr, httpbody.ErrUpgrade):
		denial.StatusOverride = http.StatusUpgradeRequired
	}
	return denial
}

// denial is a decision on the response, with all that its reply needs.
func (r *Response) denial(d decision.Decision) *protocol.Denial {
	denial := &protocol.Denial{Decision: d, Client: r.exchange.Client}
	concealDecision(r.pack, &denial.Decision)
	if r.pack != nil && d.Stage == decision.StageProposal && d.Code.Status() == http.StatusForbidden {
		denial.StatusOverride = r.pack.DenyStatus()
	}
	return denial
}

// denialFor is the denial of one part, which has only these findings.
func (r *Response) denialFor(findings []decision.Finding) *protocol.Denial {
	d := r.decision
	d.Findings = findings
	setVerdict(&d)
	return r.denial(d)
}

// explains reports whether the model is told the reason as text. That leaves
// out toolgate's own faults, which the model cannot mend.
func (r *Response) explains(d *decision.Decision) bool {
	return r.pack.Explains() && d.Stage == decision.StageProposal && d.Policy != "" && d.Code != decision.UnreadableResponse
}
