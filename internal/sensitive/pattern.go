package sensitive

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"toolgate.example/toolgate/internal/patterns"
)

// A Pattern is a pack's own detector. Its name is both its class and its kind.
type Pattern struct {
	name       string
	expression *regexp.Regexp
}

// NewPattern checks a name and compiles an RE2 expression.
func NewPattern(name, expression string) (Pattern, error) {
	if name == "" || kindLength(name) != len(name) {
		return Pattern{}, fmt.Errorf("%q cannot name a pattern: use up to %d lower-case letters, digits, - and _", name, maxKind)
	}
	if name == TooMany || slices.Contains(Classes(), name) {
		return Pattern{}, fmt.Errorf("%q is a built-in detector: give the pattern another name", name)
	}
	compiled, err := regexp.Compile(expression)
	if err != nil {
		return Pattern{}, err
	}
	if !patterns.CanMatch(compiled) {
		return Pattern{}, errors.New("the pattern can match nothing")
	}
	var set patterns.Set
	set.Add(compiled)
	if set.Shortest() == 0 {
		return Pattern{}, errors.New("the pattern matches the empty text: make it need at least one character")
	}
	return Pattern{name: name, expression: compiled}, nil
}

func (d *Detector) appendPatterns(found []finding, text string) []finding {
	for _, i := range slices.Sorted(d.set.Matching(context.Background(), text)) {
		pattern := d.patterns[i]
		spans := pattern.expression.FindAllStringIndex(text, max(0, maxFindings+1-len(found)))
		found = slices.Grow(found, len(spans))
		for _, at := range spans {
			found = append(found, newFinding(text, at[0], at[1], pattern.name, pattern.name))
		}
	}
	return found
}
