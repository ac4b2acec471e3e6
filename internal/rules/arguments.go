package rules

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

type (
	tree   = strictjson.Tree
	object = map[string]tree
)

// unreadable is for arguments that a rule applies to, and cannot look into.
// The rule's own message is left out: it tells of something that was not found.
func (r *rule) unreadable(call *tool.Call) decision.Finding {
	problem := "are not a JSON object"
	if call.Broken != "" {
		problem = "are cut off or " + call.Broken
	}
	plain := *r
	plain.message = ""
	return plain.finding(decision.InvalidArguments, call.Name, "", "the arguments of %s %s", tool.Quoted(call.Name), problem)
}

// withoutRepeats exists because each rule that cannot read a call's arguments says so, in the same words.
func withoutRepeats(findings []decision.Finding) []decision.Finding {
	type gist struct {
		toolName, path, message string
		shadow, waived          bool
	}
	said := map[gist]bool{}
	return slices.DeleteFunc(findings, func(f decision.Finding) bool {
		if f.Code != decision.InvalidArguments {
			return false
		}
		g := gist{f.Tool, f.Path, f.Message, f.Shadow, f.Waived != nil}
		repeated := said[g]
		said[g] = true
		return repeated
	})
}

// look returns what the fields lead to, or else why it cannot tell.
func (r *rule) look(fields []field, call *tool.Call) ([]spot, []decision.Finding) {
	if _, isText := call.Arguments.(string); isText {
		return nil, []decision.Finding{r.unreadable(call)}
	}
	found, err := spots(fields, call.Arguments)
	if err != nil {
		return nil, []decision.Finding{r.finding(decision.AmbiguousBody, call.Name, "", "%v", err)}
	}
	return found, nil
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

// subject opens a sentence about the value at a pointer.
func subject(pointer, singular, plural string) string {
	if pointer == "" {
		return strings.TrimSpace("the arguments " + plural)
	}
	return strings.TrimSpace(fmt.Sprintf("argument %.200s %s", pointer, singular))
}

// maxEmbedding is how deep patterns follow JSON inside strings.
const maxEmbedding = 3

func opensAsJSON(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return text != "" && (text[0] == '{' || text[0] == '[')
}
