package schema

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"toolgate.example/toolgate/internal/strictjson"
)

const (
	maxViolations = 50
	maxSentence   = 500
)

// Validate returns what is wrong with a value, in a stable order. The
// sentences never quote the value, since they are logged.
func (s *Schema) Validate(value strictjson.Tree) []Violation {
	if new(quick).accepts(s.root, value) {
		return nil
	}
	return s.validateFully(value)
}

func (s *Schema) validateFully(value strictjson.Tree) (found []Violation) {
	found = s.tooCostly(value)
	if found != nil {
		return found
	}
	defer catchRefusal(&found)
	err := s.root.Validate(value)
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return violations(invalid)
	} else if err != nil {
		return []Violation{{Message: "cannot be checked, because the schema refers to itself without end"}}
	}
	return nil
}

func violations(invalid *jsonschema.ValidationError) []Violation {
	found := leaves(invalid, nil)
	slices.SortFunc(found, func(a, b Violation) int {
		return cmp.Or(cmp.Compare(a.Pointer, b.Pointer), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(found)
}

func leaves(invalid *jsonschema.ValidationError, found []Violation) []Violation {
	if len(found) >= maxViolations {
		return found
	}
	pointer, err := url.PathUnescape(invalid.InstanceLocation)
	if err != nil {
		pointer = invalid.InstanceLocation
	}
	switch {
	case len(invalid.Causes) == 0 || strings.HasPrefix(invalid.Message, "valid must be"): // contains
		message := sentence(path.Base(invalid.KeywordLocation), invalid.Message)
		if isAboutName(invalid.KeywordLocation) {
			message = "has a name that " + message
		}
		return append(found, Violation{pointer, clip(message)})
	case invalid.Message == "anyOf failed" || invalid.Message == "oneOf failed":
		return choice(invalid, pointer, found)
	}
	// The library meets an object's members in no fixed order.
	slices.SortFunc(invalid.Causes, func(a, b *jsonschema.ValidationError) int {
		return cmp.Or(cmp.Compare(len(a.InstanceLocation), len(b.InstanceLocation)),
			cmp.Compare(a.InstanceLocation, b.InstanceLocation), cmp.Compare(a.KeywordLocation, b.KeywordLocation))
	})
	for _, cause := range invalid.Causes {
		found = leaves(cause, found)
	}
	return found
}

func isAboutName(keywordLocation string) bool {
	before, _, found := strings.Cut(keywordLocation, "/propertyNames/")
	return found && path.Base(before) != "properties"
}

// choice words a failed anyOf or oneOf. If the value has the type of just one
// branch, as with an optional argument, that branch's faults are the answer.
func choice(invalid *jsonschema.ValidationError, pointer string, found []Violation) []Violation {
	branches := slices.DeleteFunc(slices.Clone(invalid.Causes), func(branch *jsonschema.ValidationError) bool {
		for len(branch.Causes) == 1 {
			branch = branch.Causes[0]
		}
		return branch.InstanceLocation == invalid.InstanceLocation && strings.HasPrefix(branch.Message, "expected ")
	})
	if len(branches) == 1 {
		return leaves(branches[0], found)
	}
	if len(branches) == 0 {
		branches = invalid.Causes
	}
	reasons := make([]string, len(branches))
	for i, branch := range branches {
		first := violations(branch)[0]
		reasons[i] = strings.TrimSpace(clip(strings.TrimPrefix(first.Pointer, pointer)) + " " + first.Message)
	}
	return append(found, Violation{pointer, clip("must fit one of the allowed forms (" + strings.Join(slices.Compact(reasons), "; or ") + ")")})
}

func clip(text string) string {
	if len(text) <= maxSentence {
		return text
	}
	return strings.ToValidUTF8(text[:maxSentence], "") + "…"
}
