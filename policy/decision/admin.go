package decision

import (
	"encoding/json"
	"time"
)

// A Subject is the call that an approval or an attempt belongs to.
type Subject struct {
	Pack      string          `json:"pack"`             // its name
	Method    string          `json:"method,omitempty"` // on a route, unless it is POST
	Host      string          `json:"host,omitempty"`
	Path      string          `json:"path,omitempty"`
	Caller    string          `json:"caller"` // empty if anonymous
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// CallerEmail is from the caller's token. It keeps a person who has two ids from answering for their own call.
	CallerEmail string `json:"caller_email,omitempty"`
}

// A State is where an approval or an attempt stands.
type State string

// The states of an approval.
const (
	StatePending  State = "pending"
	StateApproved State = "approved"
	StateDenied   State = "denied"
	StateSpent    State = "spent"
)

// The states of an attempt.
const (
	StateInFlight   State = "in_flight"
	StateUnknown    State = "unknown"
	StateCommitted  State = "committed"
	StateImpossible State = "impossible"
)

// An Approval is a person's say on one exact call.
type Approval struct {
	ID    string `json:"id"`
	State State  `json:"state"`
	Subject
	DecisionID string    `json:"decision_id,omitempty"` // of the call that first asked
	Message    string    `json:"message,omitempty"`     // the rule's own
	Requested  time.Time `json:"requested_at"`
	Expires    time.Time `json:"expires_at"`
	AnsweredBy string    `json:"answered_by,omitempty"`
	Answered   time.Time `json:"answered_at,omitzero"`
	Reason     string    `json:"reason,omitempty"`
	// WithdrawnFrom is who had approved a call that is now denied.
	WithdrawnFrom string `json:"withdrawn_from,omitempty"`
}

// An Attempt is a call that was let through under an idempotency key.
type Attempt struct {
	ID    string `json:"id"` // of the decision that let it through
	State State  `json:"state"`
	// Effect is the state once more, unless the call is in flight.
	Effect Effect `json:"effect,omitempty"`
	Subject
	Key        string    `json:"key,omitempty"`
	ApprovalID string    `json:"approval_id,omitempty"`
	Started    time.Time `json:"started_at"`
	Deadline   time.Time `json:"deadline"`
	Cause      string    `json:"cause,omitempty"` // why the effect is unknown
	ResolvedBy string    `json:"resolved_by,omitempty"`
	Resolved   time.Time `json:"resolved_at,omitzero"`
	Reason     string    `json:"reason,omitempty"` // of the person who resolved it
}

// A Page is a part of a list. Next, if set, is the cursor of the next one.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"`
}

// The names of actions.
const (
	ActionApprove  = "approve"
	ActionDeny     = "deny"
	ActionWithdraw = "withdraw"
	ActionResolve  = "resolve"
)

// An Action is what a person did about an approval or an attempt.
type Action struct {
	Name  string `json:"name"`
	Actor string `json:"actor"`
}

// A Refusal is why an action or a query was not carried out.
type Refusal struct {
	Status  int // of HTTP
	Message string
}

func (r *Refusal) Error() string { return r.Message }
