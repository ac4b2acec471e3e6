package tool

import (
	"time"

	"toolgate.example/toolgate/policy/decision"
)

// Needs is what must follow if a message is let through.
type Needs struct {
	State
	// ShadowBudgets are counted in memory, and only report.
	ShadowBudgets []Budget

	Result      bool // the call's result must be judged
	HoldResult  bool // the client must not get it before that
	ErrorBodies bool // an error's body may prove that the call did not run
}

// State is all that one call needs from the ledger.
type State struct {
	Keys     []Key
	Budgets  []Budget
	Approval *Approval
}

// IsEmpty reports whether the call keeps no state.
func (s *State) IsEmpty() bool {
	return len(s.Keys) == 0 && len(s.Budgets) == 0 && s.Approval == nil
}

// A Source makes a finding in the name of the rule that has the need.
type Source func(code decision.Code, format string, args ...any) decision.Finding

// A Key lets a call through at most once.
type Key struct {
	Source Source
	Value  string // empty for a tool that is keyed by its arguments
	Digest string // of the arguments, less the key and what is ignored

	Deadline, Keep     time.Duration
	UpstreamIdempotent bool
}

// A Budget admits so many calls in any one period.
type Budget struct {
	Source   Source
	MaxCalls int
	Per      time.Duration
}

// An Approval makes a call wait for a person's answer.
type Approval struct {
	Source        Source
	Digest        string
	Message       string
	Expires, Wait time.Duration
}
