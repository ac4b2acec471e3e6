package engine

import (
	"errors"
	"net/http"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/policy/decision"
)

// denial is the decision on a request that is not allowed, with all that its reply needs.
func (c *check) denial(d *decision.Decision, judged *judgement) *protocol.Denial {
	denial := &protocol.Denial{
		Decision:   *d,
		Client:     c.read.Client,
		RetryAfter: judged.settlement.RetryAfter,
		Stored:     judged.settlement.Stored,
		BadToken:   errors.Is(c.identityErr, identity.ErrUnauthenticated),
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
