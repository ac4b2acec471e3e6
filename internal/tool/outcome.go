package tool

import "toolgate.example/toolgate/policy/decision"

// An Outcome is what rules make of an [Input].
type Outcome struct {
	Findings []decision.Finding
	Edits    []Edit
	Needs    Needs
	// Details is what the rules saw, whatever they found.
	Details decision.Details
}

// An Edit changes one value of a message.
type Edit struct {
	Path  string // a JSON pointer
	Value string // the JSON to put there; empty to remove the value
}

// Deciding returns the first finding that blocks, or nil.
func Deciding(findings []decision.Finding) *decision.Finding {
	for i := range findings {
		if findings[i].Enforced() {
			return &findings[i]
		}
	}
	return nil
}
