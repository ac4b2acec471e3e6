package redact

import (
	"fmt"

	"toolgate.example/toolgate/internal/sensitive"
)

// MaxValues bounds the replacements in one message, and so the memory that they take.
const MaxValues = 100_000

// ErrTooMany says that a message is over [MaxValues].
var ErrTooMany = fmt.Errorf("it holds over %d values of the kinds that are detected", MaxValues)

// countOf is how many values a text's matches stand for, or more than [MaxValues].
func countOf(matches []sensitive.Match) int {
	if len(matches) == 1 && matches[0].Class == sensitive.TooMany {
		return MaxValues + 1
	}
	return len(matches)
}

// hideAll replaces the whole of a text that is over the limit.
func (r *Redactor) hideAll(text string) []Replacement {
	r.isOverLimit = true
	return r.number([]Replacement{{End: len(text), Kind: sensitive.TooMany, Class: sensitive.TooMany}})
}
