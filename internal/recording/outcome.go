package recording

import (
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// An Outcome is what was decided. For a listed tool, block means hidden.
type Outcome struct {
	Verdict       decision.Verdict `json:"verdict"`
	ShadowVerdict decision.Verdict `json:"shadow_verdict,omitempty"`
	Code          decision.Code    `json:"code,omitempty"`
	// RestsOn is set if what decided is not in the recording.
	RestsOn Gap `json:"rests_on,omitempty"`
}

// A Gap is something that a decision can depend on, and a recording lacks.
type Gap string

// The gaps that are facts which a rule reads.
const (
	Prompts   = Gap(tool.FactPrompts)
	Validator = Gap(tool.FactValidator)
	State     = Gap(tool.FactState)
	Results   = Gap(tool.FactResults)
	Claims    = Gap(tool.FactClaims)
	Headers   = Gap(tool.FactHeaders)
	Listings  = Gap(tool.FactListings)

	Conversation = Gap(tool.FactConversation)
	// Values is the RestsOn of every entry that has placeholders for what redaction found.
	Values = Gap(tool.FactValues)
)

// The gaps that come from the way in which a request was read.
const (
	Tokens    Gap = "tokens"
	Bodies    Gap = "bodies"
	Addresses Gap = "addresses"
	Responses Gap = "responses"
	Items     Gap = "items"
	URIs      Gap = "uris"
)

// Lacks are the facts that no recording holds.
var Lacks = []tool.Fact{
	tool.FactPrompts,
	tool.FactValidator,
	tool.FactState,
	tool.FactResults,
	tool.FactClaims,
	tool.FactHeaders,
	tool.FactListings,
	tool.FactConversation,
}

// A BlindRule cannot be judged from a recording, or only in part.
type BlindRule struct {
	Rule  string `json:"rule"` // file:line
	About string `json:"about"`
	Needs Gap    `json:"needs"`
}

// Replayed is what other packs make of an entry.
type Replayed struct {
	Outcome Outcome
	Finding decision.Finding // the one behind the code
	// Open is set if the outcome cannot be known, and says for want of what.
	Open Gap
	// Awaits is the stage at which these packs would judge the response.
	Awaits decision.Stage
	// StoredTools is what the proposals in that response would be judged with.
	StoredTools bool
}

// Equals reports whether a client and the log would show no difference.
func (o Outcome) Equals(other Outcome) bool {
	return o.Verdict == other.Verdict && o.ShadowVerdict == other.ShadowVerdict && o.Code == other.Code
}
