package rules

import (
	"maps"
	"slices"
	"strconv"

	"toolgate.example/toolgate/internal/schema"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// An unknownError says that a field leads through a [tool.Unknown].
type unknownError struct{ pointer string }

func (e *unknownError) Error() string { return argumentAt(e.pointer) + " cannot be worked out" }

// unknownArgument is the finding for a value that a rule reads, and that only running the script would give.
func (s *source) unknownArgument(call *tool.Call, pointer string) []decision.Finding {
	plain := *s
	plain.message = ""
	return []decision.Finding{plain.finding(decision.UnreadableCall, call.Name, pointer,
		"in the script's call to %s, %s cannot be worked out without running the script; "+
			"write the value as a literal or a const that nothing changes, and use one call's result in a later script",
		tool.Quoted(call.Name), argumentAt(pointer))}
}

// checkKnown objects to a call with an unknown value in any argument but those ignored.
func (s *source) checkKnown(call *tool.Call, ignored []field) []decision.Finding {
	if !call.HasUnknown {
		return nil
	}
	arguments := call.Arguments
	if members, isObject := arguments.(object); isObject {
		members = maps.Clone(members)
		for _, f := range ignored {
			if len(f.steps) == 1 {
				delete(members, f.steps[0])
			}
		}
		arguments = members
	}
	if pointer, found := findUnknown(arguments); found {
		return s.unknownArgument(call, pointer)
	}
	return nil
}

// checkCounted objects to a call that its script may make any number of times.
func (s *source) checkCounted(call *tool.Call) []decision.Finding {
	if !call.Repeats {
		return nil
	}
	return []decision.Finding{s.finding(decision.UnreadableCall, call.Name, "",
		"calls to %s are counted or approved, and the script makes one in a loop or callback that may run any number of times; "+
			"write each call out, or loop over a literal list", tool.Quoted(call.Name))}
}

// checkAllCounted is checkCounted for every call to a tool, since a finding does not say which it is about.
func (s *source) checkAllCounted(in *tool.Input, toolName string) []decision.Finding {
	for i := range in.Calls {
		if in.Calls[i].Name == toolName && in.Calls[i].Repeats {
			return s.checkCounted(&in.Calls[i])
		}
	}
	return nil
}

// checkKnownTo objects to a call with an unknown value in an argument that a schema looks at.
func (s *source) checkKnownTo(shape *schema.Schema, call *tool.Call) []decision.Finding {
	if !call.HasUnknown {
		return nil
	}
	members, _ := call.Arguments.(object)
	var ignored []field
	for _, key := range shape.Ignored(members) {
		ignored = append(ignored, field{steps: []string{key}})
	}
	return s.checkKnown(call, ignored)
}

// findUnknown returns the pointer to the first unknown in a value.
func findUnknown(value tree) (pointer string, found bool) {
	switch value := value.(type) {
	case tool.Unknown:
		return "", true
	case []tree:
		for i, entry := range value {
			if below, found := findUnknown(entry); found {
				return "/" + strconv.Itoa(i) + below, true
			}
		}
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if below, found := findUnknown(value[key]); found {
				return strictjson.Step(key) + below, true
			}
		}
	}
	return "", false
}
