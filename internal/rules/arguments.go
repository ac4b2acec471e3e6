package rules

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// Decoded JSON.
type (
	tree   = strictjson.Tree
	object = map[string]tree
)

// unreadable is the finding for arguments that a rule applies to, and cannot look into.
// The rule's own message is left out, because it tells of something that was not found.
func (s *source) unreadable(call *tool.Call) decision.Finding {
	code := decision.InvalidArguments
	problem := "are not a JSON object"
	switch {
	case call.IsUnreadable():
		code = decision.UnreadableResponse
		problem = "are " + call.Broken
	case call.Broken != "":
		problem = "are cut off or " + call.Broken
	}
	plain := *s
	plain.message = ""
	return plain.finding(code, call.Name, "", "the arguments of %s %s", tool.Quoted(call.Name), problem)
}

// withoutRepeats drops repeated invalid_arguments findings, since each rule
// that cannot read a call's arguments says so in the same words.
func withoutRepeats(findings []decision.Finding) []decision.Finding {
	if len(findings) < 2 {
		return findings
	}
	type content struct {
		toolName, path, message string
		shadow, waived          bool
	}
	seen := map[content]bool{}
	return slices.DeleteFunc(findings, func(f decision.Finding) bool {
		if f.Code != decision.InvalidArguments {
			return false
		}
		key := content{toolName: f.Tool, path: f.Path, message: f.Message, shadow: f.Shadow, waived: f.Waived != nil}
		isRepeat := seen[key]
		seen[key] = true
		return isRepeat
	})
}

// lookUp returns the values that fields lead to in a call, or else a finding that says why it cannot tell.
func (s *source) lookUp(fields []field, call *tool.Call) ([]fieldValue, []decision.Finding) {
	if _, isText := call.Arguments.(string); isText {
		return nil, []decision.Finding{s.unreadable(call)}
	}
	values, err := fieldValues(fields, call.Arguments)
	if unknown, isUnknown := errors.AsType[*unknownError](err); isUnknown {
		return nil, s.unknownArgument(call, unknown.pointer)
	}
	if err != nil {
		return nil, []decision.Finding{s.finding(decision.AmbiguousBody, call.Name, "", "%v", err)}
	}
	if !call.HasUnknown {
		return values, nil
	}
	for _, at := range values {
		if below, found := findUnknown(at.value); found {
			return nil, s.unknownArgument(call, at.pointer+below)
		}
	}
	return values, nil
}

// scalarText spells a string, a number or a boolean.
func scalarText(value tree) (text string, ok bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case json.Number:
		return string(value), true
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), true
	case bool:
		return strconv.FormatBool(value), true
	default:
		return "", false
	}
}

// argumentAt names the value at a JSON pointer, to open a sentence.
func argumentAt(pointer string) string {
	if pointer == "" {
		return "the arguments"
	}
	return fmt.Sprintf("argument %.200s", pointer)
}

// argumentWithVerb is argumentAt, and then the form of a verb that agrees with it.
func argumentWithVerb(pointer, singular, plural string) string {
	if pointer == "" {
		return argumentAt(pointer) + " " + plural
	}
	return argumentAt(pointer) + " " + singular
}

// maxEmbedding is how deep patterns follow JSON inside strings.
const maxEmbedding = 3

// opensAsJSON reports whether text starts like an object or a list.
func opensAsJSON(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return text != "" && (text[0] == '{' || text[0] == '[')
}
