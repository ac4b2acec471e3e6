package tool

import (
	"slices"
	"strings"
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
	// OwnTools says that the way in knows the agent to run its own tools, so that no call will follow a proposal.
	OwnTools bool
	// StoredTools says that the vendor keeps tools for the request, so the
	// model may propose names that the request does not show.
	StoredTools bool
	// ResultUnavailable, if set, says why a call's result will not be seen, and what to do about it.
	ResultUnavailable string
	// ChangedTools has, by a called tool's name, the digests of definitions
	// that did not match their pins when they were last listed.
	ChangedTools map[string][]string
	// UntrustedRead is the last untrusted thing that went to the caller of a call, while it is remembered.
	UntrustedRead *UntrustedRead

	// RoutePath is that of a call on a route, as it was sent. Such a call has no query.
	RoutePath string

	// Of a request, under a pack that redacts.
	Searched    bool   // its edits have dealt with all that it holds
	CanEdit     bool   // an edited body would be accepted upstream
	NoEdit      string // why it is not edited, with the cure, if the way in is not the cause
	NotForModel bool   // nothing shows it to be a prompt
	Form        Form   // nil unless its body is one

	// BaselineSearched is Searched, for the baseline's redaction.
	BaselineSearched bool
	// IsBaseline says that the rules which see this are a baseline's.
	IsBaseline bool

	// Conversant is set for a request to a model. Rules call [Input.Conversation].
	Conversant Conversant
	// Kept has, at a proposal, what the rules kept of its request.
	Kept []Keep
	// UntrustedSince, if set at a proposal, names something untrusted that the
	// model has read and no digest shows, such as a search that the vendor ran for this answer.
	UntrustedSince string

	// Lacks are the facts that are missing, as in a recording. A rule passes
	// over whatever it could judge only with one of them.
	Lacks []Fact
}

// IsRequest reports whether the message is a request, and not a part of a response.
func (in *Input) IsRequest() bool {
	return in.Stage == decision.StageOffer || in.Stage == decision.StageCall
}

// OffersStoredTools reports whether a request names tools that its vendor keeps.
func (in *Input) OffersStoredTools() bool {
	return slices.ContainsFunc(in.Tools, func(offered Tool) bool { return strings.HasPrefix(offered.Name, StoredPrefix) })
}

// Has reports whether a rule may read a fact.
func (in *Input) Has(fact Fact) bool { return !slices.Contains(in.Lacks, fact) }

// A Fact is something that a rule may read beside tools, calls and the
// caller's id, scopes and groups. Its text is stored in recordings.
type Fact string

// The facts.
const (
	FactPrompts   Fact = "prompts"   // the text of a request outside its calls
	FactValidator Fact = "validator" // an outside service's answer
	FactState     Fact = "state"     // the ledger
	FactResults   Fact = "results"   // a handler's answer
	FactClaims    Fact = "claims"    // the caller's token
	FactHeaders   Fact = "headers"   // the request's headers
	FactListings  Fact = "listings"  // what earlier listings showed

	FactConversation Fact = "conversation" // the history in a request to a model
	FactValues       Fact = "values"       // what redaction found in a call
)
