package tool

import (
	"time"

	"toolgate.example/toolgate/policy/decision"
)

// An Input is one message at one stage, with all that a rule may know of it.
// Rules do not change it.
type Input struct {
	Message
	Stage  decision.Stage
	Now    time.Time
	Caller Caller

	// AnonymousState lets all callers with no identity keep state, as one.
	AnonymousState bool
	// SeesProposals says that the model's calls will be judged before the client has them.
	SeesProposals bool
	// StoredTools says that the vendor keeps tools for the request, so the
	// model may propose names that the request does not show.
	StoredTools bool
	// ResultUnavailable, if set, says why a call's result will not be seen, and what to do about it.
	ResultUnavailable string
}
