package recording

import "toolgate.example/toolgate/policy/decision"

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

// The gaps.
const (
	Prompts   Gap = "prompts"
	Validator Gap = "validator"
	State     Gap = "state"
	Results   Gap = "results"
	Claims    Gap = "claims"
	Headers   Gap = "headers"
	Tokens    Gap = "tokens"
	Bodies    Gap = "bodies"
	Addresses Gap = "addresses"
	Responses Gap = "responses"
)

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
}

// Equals reports whether a client and the log would show no difference.
func (o Outcome) Equals(other Outcome) bool {
	return o.Verdict == other.Verdict && o.ShadowVerdict == other.ShadowVerdict && o.Code == other.Code
}
