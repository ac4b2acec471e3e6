package engine

import (
	"errors"

	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A subject is one message to evaluate: a request, a part of a response, a
// result that an application or a person gives, or a recorded entry.
type subject struct {
	id    string // of the decision
	pack  *pack.Pack
	input tool.Input

	// Where a request goes, and how it came.
	target      pack.Target
	routeMethod string // the HTTP method, if the request is on a route of calls
	transport   Transport
	onHold      func()           // may be nil
	client      *protocol.Client // nil unless it is a live request

	// baselineTokenHeader is kept from the upstream even on a route that the baseline passes.
	baselineTokenHeader string

	// check is the one whose request the message is, or nil.
	check *check
	// response is the one that the message is a part of, or nil.
	response *Response

	// beforeWait, if set, is called when the call is about to wait for a person.
	beforeWait func()

	// editor is nil if the message is no request, or cannot be changed on its way.
	editor editor
	// rewriter is nil then too, and under a pack that does not redact.
	rewriter rewriter

	// What went wrong before the rules could run.
	packErr, identityErr, readErr error

	unread   bool // the pack is disabled, or passes this route unread
	shadow   bool // every finding only reports
	recorded bool // it comes from a recording, so the store is left alone

	reservesLater bool // evaluate stops before the ledger, since other calls must pass the rules first
	mustNotWait   bool // its turn has failed already
	wasApproved   bool // it has passed by a person's word
}

// wasJudged reports whether evaluate runs the rules on s.
func (s *subject) wasJudged() bool {
	return s.pack != nil && !s.unread && s.readErr == nil && !s.isCallerRefused()
}

func (s *subject) isCallerRefused() bool {
	return s.identityErr != nil && !s.shadow && !onlyReports(s.identityErr)
}

// A judgement is what evaluate makes of a subject.
type judgement struct {
	tool.Outcome
	// reservation is the ledger's answer, if a call needed state.
	reservation ledger.Reservation
	claim       *ledger.Claim
	// mark is set if the ledger remembers the response as untrusted.
	mark Mark
	// edits are those that were made, or would be but for shadow mode.
	edits []decision.Edit
	// body is the request with the edits made, if any were.
	body []byte
	// withheld has a fingerprint of each value for which body has a placeholder.
	withheld []uint64
	// editFailed says that the request did not allow an edit that a rule asked for.
	editFailed bool
	// runsOnce says that state was spent on the call, so it must not be retried.
	runsOnce bool
	// isOverShadowBudget is what the history has been told of budgets in shadow.
	isOverShadowBudget bool
}

func (j *judgement) passes() bool { return tool.Deciding(j.Findings) == nil }

// refuse adds a finding that is no policy's. It does nothing if err is nil.
func (j *judgement) refuse(err error) {
	if err == nil {
		return
	}
	finding := decision.Finding{Code: tool.CodeOf(err), Message: err.Error()}
	if refusal, isLayers := errors.AsType[*layerError](err); isLayers {
		finding.Pack = refusal.pack.Label()
		finding.Shadow = refusal.pack.Shadow()
	}
	j.Findings = append(j.Findings, finding)
}
