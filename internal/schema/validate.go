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
func (s *Schema) Validate(value strictjson.Tree) (found []Violation) {
	defer func() {
		cause := recover()
		if slow, ok := cause.(tooSlow); ok {
			found = []Violation{{Message: "hold a string that takes too long to match against '" + slow.pattern + "'; shorten it"}}
		} else if cause != nil {
			panic(cause)
		}
	}()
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
	found = slices.Compact(found)
	return found[:min(len(found), maxViolations)]
}

func leaves(invalid *jsonschema.ValidationError, found []Violation) []Violation {
	pointer, err := url.PathUnescape(invalid.InstanceLocation)
	if err != nil {
		pointer = invalid.InstanceLocation
	}
	keyword := path.Base(invalid.KeywordLocation)
	isChoice := strings.HasSuffix(invalid.Message, "Of failed") && keyword != "allOf" && strings.HasSuffix(keyword, "Of")
	switch {
	case len(invalid.Causes) == 0 || keyword == "minContains":
		return append(found, Violation{pointer, clip(sentence(keyword, invalid.Message))})
	case isChoice:
		return append(found, Violation{pointer, clip("fits none of the allowed forms (" + alternatives(invalid, pointer) + ")")})
	}
	for _, cause := range invalid.Causes {
		found = leaves(cause, found)
	}
	return found
}

func alternatives(choice *jsonschema.ValidationError, pointer string) string {
	reasons := make([]string, len(choice.Causes))
	for i, cause := range choice.Causes {
		first := violations(cause)[0]
		reasons[i] = strings.TrimSpace(strings.TrimPrefix(first.Pointer, pointer) + " " + first.Message)
	}
	return strings.Join(reasons, "; or ")
}

var rewordings = [][2]string{
	{"missing properties: ", "must have the properties "},
	{"expected ", "must be "},
	{"value must ", "must "},
	{"length must be", "must have a length"},
	{"does not match", "must match the"},
	{"not allowed", "must be left out"},
	{"not failed", "must not have this form"},
	{"const failed", "must equal the schema's constant"},
	{"enum failed", "must be one of the schema's listed values"},
}

// sentence rewords the library's message so that it follows the value's name.
func sentence(keyword, message string) string {
	switch {
	case keyword == "format" && strings.Contains(message, " is not valid "):
		return "must be a valid " + strings.Trim(message[strings.LastIndexByte(message, ' ')+1:], "'")
	case keyword == "multipleOf" && strings.Contains(message, " not multipleOf "):
		return "must be a multiple of" + message[strings.LastIndexByte(message, ' '):]
	case strings.HasPrefix(message, "must be"): // a bound on a number
		bound, _, _ := strings.Cut(message, " but found")
		return bound
	case strings.HasPrefix(message, "additionalProperties "):
		names := strings.Split(strings.TrimSuffix(strings.TrimPrefix(message, "additionalProperties "), " not allowed"), ", ")
		slices.Sort(names)
		return "must not have the properties " + strings.Join(names, ", ")
	}
	for _, pair := range rewordings {
		if rest, found := strings.CutPrefix(message, pair[0]); found {
			return pair[1] + rest
		}
	}
	return "must be changed: " + message
}

func clip(text string) string {
	if len(text) <= maxSentence {
		return text
	}
	return strings.ToValidUTF8(text[:maxSentence], "") + "…"
}
