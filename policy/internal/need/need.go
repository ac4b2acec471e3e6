// Package need is what the policies that keep state ask of the ledger.
package need

import (
	"time"

	"toolgate.example/toolgate/policy/decision"
)

// A Set is all that one call needs.
type Set struct {
	Keys     []Key
	Budgets  []Budget
	Approval *Approval
}

// IsEmpty reports whether the call keeps no state.
func (s *Set) IsEmpty() bool { return len(s.Keys)+len(s.Budgets) == 0 && s.Approval == nil }

// A Source words a finding of the rule that has the need.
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

// An Approval is a person's yes.
type Approval struct {
	Source        Source
	Digest        string
	Message       string
	Expires, Wait time.Duration
}
