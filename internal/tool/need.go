package tool

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"toolgate.example/toolgate/policy/decision"
)

// Needs is what must follow if a message is let through.
type Needs struct {
	State
	// ShadowBudgets are counted in memory, and only report.
	ShadowBudgets []Budget

	// Keeps are what the judge of a model's answer must know of the request.
	Keeps []Keep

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

// An Owner marks a key or a budget as a baseline's, which holds across packs
// and goes by the caller that the baseline knows. It is zero for any other.
type Owner struct{ Baseline, Caller string }

// A Key lets a call through at most once.
type Key struct {
	Owner  Owner
	Source Source
	Value  string // empty for a tool that is keyed by its arguments
	Shown  string // if set, it is stored and shown in place of Value, which only goes into a hash
	Digest string // of the arguments, less the key and what is ignored

	Deadline, Keep     time.Duration
	UpstreamIdempotent bool
}

// A Budget admits so many calls in any one period.
type Budget struct {
	Owner    Owner
	Source   Source
	Tool     string
	Calls    int // that the message makes, which for a script may be several
	MaxCalls int
	Per      time.Duration
}

// An Approval makes a call wait for a person's answer.
type Approval struct {
	Source        Source
	Digest        string
	Message       string
	Expires, Wait time.Duration
	Askers        Askers
	// Reasons come from the rules that ask, and from the calls in a script.
	Reasons []Reason
}

// Askers are what asked for an approval, which decides who may answer. Their JSON is a stored format.
type Askers struct {
	Tools []string `json:"tools,omitempty"` // that have an entry under approval
	Rules bool     `json:"rules,omitempty"` // some rule with action: ask
	// Entries are those that named the tools. Approvals of earlier releases have none.
	Entries []AskingEntry `json:"entries,omitempty"`
}

// IsZero reports whether nothing asked.
func (a Askers) IsZero() bool { return !a.Rules && len(a.Tools) == 0 }

// HasBaseline reports whether a baseline asked.
func (a Askers) HasBaseline() bool {
	return slices.ContainsFunc(a.Entries, func(entry AskingEntry) bool { return entry.IsBaseline })
}

// HasOwn reports whether the matching pack asked.
func (a Askers) HasOwn() bool {
	return a.Rules || len(a.Entries) == 0 || slices.ContainsFunc(a.Entries, func(entry AskingEntry) bool { return !entry.IsBaseline })
}

// An AskingEntry is an entry under approval as it was when it asked, since the pack may lose it.
type AskingEntry struct {
	Pattern string   `json:"pattern"`
	Scopes  []string `json:"scopes,omitempty"`
	Groups  []string `json:"groups,omitempty"`

	// IsBaseline marks a baseline's entry, and Caller is who called as the baseline knows it.
	IsBaseline bool   `json:"baseline,omitempty"`
	Caller     string `json:"caller,omitempty"`
	// In place of a pattern, it may stand for the baseline's rules with action: ask, or for its idempotency key.
	IsRules bool `json:"rules,omitempty"`
	IsKey   bool `json:"key,omitempty"`
}

// A Reason is why one rule wants a person to see a call.
type Reason struct {
	Finding decision.Finding
	// ForApprover is shown to the approver, and is neither logged nor told to the caller.
	ForApprover string
}

// maxReasons bounds the reasons that are put into words. A script may have thousands.
const maxReasons = 20

// Join makes one approval of two, as strict as each. It changes a, and either may be nil.
func (a *Approval) Join(later *Approval) *Approval {
	if a == nil || later == nil {
		return cmp.Or(a, later)
	}
	a.Digest += later.Digest
	a.Message = cmp.Or(a.Message, later.Message)
	a.Expires = min(a.Expires, later.Expires)
	a.Wait = max(a.Wait, later.Wait)
	a.Askers.Rules = a.Askers.Rules || later.Askers.Rules
	for _, name := range later.Askers.Tools {
		if !slices.Contains(a.Askers.Tools, name) {
			a.Askers.Tools = append(a.Askers.Tools, name)
		}
	}
	for _, entry := range later.Askers.Entries {
		isSame := func(known AskingEntry) bool {
			return known.Pattern == entry.Pattern && known.IsBaseline == entry.IsBaseline
		}
		if !slices.ContainsFunc(a.Askers.Entries, isSame) {
			a.Askers.Entries = append(a.Askers.Entries, entry)
		}
	}
	a.Reasons = append(a.Reasons, later.Reasons...)
	return a
}

// Explanation is what the approver is told: each reason, and the rule's own message.
func (a *Approval) Explanation() string {
	var lines []string
	for _, reason := range a.Reasons {
		line := reason.Finding.Message
		if reason.ForApprover != "" {
			line += ": " + reason.ForApprover
		}
		if slices.Contains(lines, line) {
			continue
		}
		if len(lines) == maxReasons {
			lines = append(lines, "there are more reasons; read the whole call")
			break
		}
		lines = append(lines, line)
	}
	if a.Message != "" {
		lines = append(lines, a.Message)
	}
	return strings.Join(lines, "\n")
}
