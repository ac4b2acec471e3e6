package rules

import (
	"net/http"
	"time"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/policy/decision"
	"toolgate.example/toolgate/policy/internal/need"
)

// Input is what the policies judge.
type Input struct {
	dialect.Request
	Stage  decision.Stage
	Now    time.Time
	Header http.Header
	Caller identity.Caller
	Result dialect.Result // of the one call, at that stage

	AnonymousState bool   // all callers with no identity count as one
	SeesProposals  bool   // the model's calls will be judged before the client has them
	Unseen         string // why a call's result will not be seen, if it will not
	Resumes        bool   // the request takes up an MCP stream again

	// Policies add what they saw, and what they need.
	Details *decision.Details
	Needs   Needs

	exceptions []exception
}

// Needs is what must follow if a request is let through.
type Needs struct {
	need.Set
	ShadowBudgets []need.Budget

	ErrorBodies bool // an error's body may prove that the call did not run
	Result      bool // its result is to be judged
	HoldResult  bool // and kept from the client until then
}

// An Attention is how closely a pack looks at one stage of a response.
type Attention int

// The attentions.
const (
	Ignores Attention = iota
	Watches           // in shadow: it reports, and holds nothing
	Enforces
)

// needs records that the block which is being compiled looks at a stage.
func (l *Loader) needs(stage decision.Stage, enforced bool) {
	attention := Watches
	if enforced {
		attention = Enforces
	}
	l.chain.attention[stage] = max(l.chain.attention[stage], attention)
}
