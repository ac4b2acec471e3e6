package schema

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/patterns"
	"toolgate.example/toolgate/internal/strictjson"
)

// The limits on one validation. A step applies one subschema to one small
// value, which takes a microsecond at most.
const (
	maxSteps            = 500_000
	maxBacktrackingTime = time.Second // for all the strings of a value
	stepsPerPoll        = 1024        // between two looks at whether the caller has given up
)

// How much of each kind of work counts as one step.
const (
	membersPerStep      = 2
	itemsPerStep        = 8
	digitsPerStep       = 32
	writtenBytesPerStep = 64   // of pointers and sentences
	matchedBytesPerStep = 128  // of text under a pattern or a format
	keyBytesPerStep     = 256  // of keys, for each pattern that they meet
	readBytesPerStep    = 1024 // of any other text
)

const (
	tooLarge = "must be smaller or less deeply nested to be checked against the schema"
	endless  = "cannot be checked, because the schema refers to itself without end"
	givenUp  = "was not checked against the schema in time"
)

// refuse ends the whole validation. A mere mismatch would not do, since a
// "not" would turn it into a pass.
func (v *validation) refuse(sentence string) {
	if v.refusal == "" {
		v.refusal = sentence
	}
}

func (v *validation) refuseIfGivenUp() {
	if v.ctx.Err() != nil {
		v.refuse(givenUp)
	}
}

func (v *validation) spend(steps int) {
	if (v.steps+steps)/stepsPerPoll > v.steps/stepsPerPoll {
		v.refuseIfGivenUp()
	}
	v.steps += steps
	v.unsavedSteps += steps
	if v.steps > maxSteps {
		v.refuse(tooLarge)
	}
}

// matches runs a pattern, within the time that is left for backtracking.
func (v *validation) matches(p *pattern, text string) bool {
	if p.linear != nil {
		matches := patterns.Match(v.ctx, p.linear, text)
		if !matches {
			v.refuseIfGivenUp() // the search may have been cut short
		}
		return matches
	}
	v.refuseIfGivenUp()
	if v.refusal != "" {
		return false
	}
	start := time.Now()
	matches, err := p.backtracking.MatchString(text)
	v.backtrackingTime += time.Since(start)
	if err != nil || v.backtrackingTime > maxBacktrackingTime {
		v.refuse("must hold less text, since matching it against the pattern '" + p.source + "' takes too long")
	}
	return matches
}

// assertionSteps is the work that n does on a value, without its subschemas.
func (n *node) assertionSteps(value strictjson.Tree) int {
	steps := 1
	if n.uniqueItems || n.enum != nil || n.constant != nil {
		steps = comparisonSteps(value)
	}
	switch value := value.(type) {
	case object:
		steps += len(value) / membersPerStep
	case []strictjson.Tree:
		steps += len(value) / itemsPerStep
	case json.Number:
		steps += digits(value) / digitsPerStep
	case string:
		steps += len(value) / readBytesPerStep
		if n.pattern != nil || n.format != nil || n.needsLibrary {
			steps += len(value) / matchedBytesPerStep
		}
	}
	return steps
}

// comparisonSteps is the work of comparing a whole value with another.
func comparisonSteps(value strictjson.Tree) int {
	steps := 1
	switch value := value.(type) {
	case string:
		steps += len(value) / readBytesPerStep
	case json.Number:
		steps += digits(value) / digitsPerStep
	case object:
		for key, member := range value {
			steps += len(key)/readBytesPerStep + comparisonSteps(member)
		}
	case []strictjson.Tree:
		for _, item := range value {
			steps += comparisonSteps(item)
		}
	}
	return steps
}

// digits is the length of a number when written in full, as exact arithmetic needs it.
func digits(number json.Number) int {
	at := strings.IndexAny(string(number), "eE")
	if at < 0 {
		return len(number)
	}
	exponent, _ := strconv.Atoi(string(number[at+1:]))
	return len(number) + max(exponent, -exponent)
}
