package tool

import "toolgate.example/toolgate/policy/decision"

// An Edit changes one value of a message. Rules ask for those of a request. In
// a response the engine makes them of findings: it removes a listed tool that
// fails, and replaces a result that does.
type Edit struct {
	Path  string // a JSON pointer
	Value string // the JSON to put there; empty to remove the value
	// Offer, if set, is a tool to take out of a request, wherever that offers it.
	Offer *Tool
	// Cause is the finding that a rule's edit cures. In shadow the edit is only listed.
	Cause decision.Finding
}

// A Redaction is a request's body with placeholders in the place of what was found.
type Redaction struct {
	Body  []byte
	Edits []decision.Edit // the first few
	// Fingerprints tell the distinct values apart, within this process only.
	Fingerprints []uint64
	// Shadow says that its rule only reports.
	Shadow bool
}

// A Form gives visit the texts of a request's form, until visit returns false.
type Form func(visit func(name, text string) bool) error
