// Package decision holds what toolgate says about a request. Package policy
// has aliases for its main types.
package decision

import (
	"encoding/json"
	"time"
)

// A Verdict says what becomes of a request. Only [Allow] reaches the upstream.
type Verdict string

// The verdicts.
const (
	Allow   Verdict = "allow"
	Block   Verdict = "block"
	Pending Verdict = "pending" // it waits for a person
	Replay  Verdict = "replay"  // it is answered from the ledger
)

// A Stage is a point in a tool's life.
type Stage string

// The stages.
const (
	StageOffer    Stage = "offer"    // a request gives a model tools
	StageProposal Stage = "proposal" // a model asks for calls in its response
	StageCall     Stage = "call"     // a call is on its way to the handler
	StageResult   Stage = "result"   // the handler has answered
	StageListing  Stage = "listing"  // an MCP server lists its tools
	StageAdmin    Stage = "admin"    // no check, but a person's [Action]
)

// An Effect says whether a call's action happened.
type Effect string

// The effects. A call that was let through has none until it is answered.
const (
	Impossible Effect = "impossible" // the handler did not act
	Committed  Effect = "committed"  // it reported success
	Unknown    Effect = "unknown"    // it may have acted
)

// A Decision is the outcome of one check. The zero Decision blocks.
type Decision struct {
	Verdict Verdict `json:"verdict"`
	// Code and Policy are those of the finding that decided the verdict or,
	// where the request is allowed, the shadow verdict.
	Code       Code      `json:"code,omitempty"`
	Policy     string    `json:"policy,omitempty"`
	Pack       string    `json:"pack,omitempty"` // name@version
	Stage      Stage     `json:"stage,omitempty"`
	ID         string    `json:"decision_id"`
	Findings   []Finding `json:"findings"`
	Details    Details   `json:"details"`
	Edits      []Edit    `json:"edits,omitempty"`
	Caller     string    `json:"caller,omitempty"`
	Calls      []Call    `json:"calls,omitempty"`
	Effect     Effect    `json:"effect,omitempty"`
	ApprovalID string    `json:"approval_id,omitempty"`
	// Result is the stored one, in a replay. For a reported result it is the redacted one, if that differs.
	Result json.RawMessage `json:"result,omitempty"`
	// ShadowVerdict is set where rules in shadow mode would have refused.
	ShadowVerdict Verdict `json:"shadow_verdict,omitempty"`

	// Ticket lets any engine with the same packs judge the response. It is
	// printable ASCII, and must be kept from the client, who could alter it.
	Ticket string `json:"-"`
	// Reply is the response to send if the request is not allowed, and nil if it is.
	Reply *Reply `json:"-"`
}

// Allowed reports whether the request may go on to the upstream.
func (d Decision) Allowed() bool { return d.Verdict == Allow }

// A Finding is one thing that a policy objects to.
type Finding struct {
	// Pack is the one that objects, as name@version. It is set only under a baseline.
	Pack    string  `json:"pack,omitempty"`
	Policy  string  `json:"policy,omitempty"`
	Code    Code    `json:"code"`
	Tool    string  `json:"tool,omitempty"`
	Path    string  `json:"path,omitempty"` // a JSON pointer
	Rule    string  `json:"rule,omitempty"` // file:line
	Message string  `json:"message"`
	Shadow  bool    `json:"shadow,omitempty"` // its rule only reports
	Waived  *Waiver `json:"waived,omitempty"`
	Column  int     `json:"-"` // tells rules on one line apart
	// Asks says that its rule has action: ask.
	Asks bool `json:"-"`
	// ForApprover is what a rule that asks shows to the approver alone. It is empty in a decision.
	ForApprover string `json:"-"`
}

// A Waiver is the exception that set a finding aside.
type Waiver struct {
	Rule   string `json:"rule"` // file:line
	Reason string `json:"reason,omitempty"`
	Column int    `json:"-"`
}

// Enforced reports whether the finding counts towards the verdict.
func (f *Finding) Enforced() bool { return !f.Shadow && f.Waived == nil }

// An Edit says where a rule has changed a request or a result, and never to what.
type Edit struct {
	Policy string `json:"policy"`
	Path   string `json:"path"`             // a JSON pointer
	Rule   string `json:"rule,omitempty"`   // file:line
	Shadow bool   `json:"shadow,omitempty"` // its rule only reports, so it was not made
}

// Details is what the policies saw, whatever the verdict.
type Details struct {
	RequestedTools    []string `json:"requested_tools"`
	UndeclaredTools   []string `json:"undeclared_tools"`
	HiddenTools       []string `json:"hidden_tools,omitempty"` // left out of a listing or an offer
	SemanticValidated bool     `json:"semantic_validated"`
	SemanticReason    string   `json:"semantic_reason,omitempty"`
	RequiredScopes    []string `json:"required_scopes,omitempty"`
	GrantedScopes     []string `json:"granted_scopes,omitzero"`
	// Both are absent where no approval rule names the tool.
	ApprovalRequired *bool `json:"approval_required,omitempty"`
	ApprovalPresent  *bool `json:"approval_present,omitempty"`
}

// A Call is one use of a tool.
type Call struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// An Observation is a decision with its circumstances.
type Observation struct {
	Time       time.Time `json:"time"`
	Host       string    `json:"host,omitempty"`
	Path       string    `json:"path,omitempty"` // without the query, which may hold a key
	RequestID  string    `json:"request_id,omitempty"`
	PackDigest string    `json:"pack_digest,omitempty"`
	Action     *Action   `json:"action,omitempty"`
	Decision

	Took  time.Duration `json:"-"` // by the check; zero for a response or an action
	Trace string        `json:"-"` // the proxy's span, as a W3C traceparent
}
