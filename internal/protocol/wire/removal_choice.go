package wire

import (
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// A ToolChoice is a setting of a request that is about its tools, and may name some.
type ToolChoice struct {
	Path string // a JSON pointer, from the object that has the tools
	// OfFunctions says that the vendor's own tools are not enough for it.
	OfFunctions bool
}

// pruneChoices takes the tools out of the choices of an object that has offered them.
func (r *removal) pruneChoices(object Value, patch *strictjson.Patch, at string) {
	for _, choice := range r.grammar.choices {
		value := At(object, strings.Split(choice.Path, "/")[1:]...)
		if !value.Present() {
			continue
		}
		below := patch.At(choice.Path)
		if forced := r.pruneNames(value, below); forced != nil {
			r.forced = forced
		}
		hasOptions := r.hasFunction[at] || r.keepsEmptyLists || (r.hasTool[at] && !choice.OfFunctions)
		below.Remove = !hasOptions
		if !hasOptions && demandsCall(value) && len(r.removed) > 0 {
			r.forced = r.removed[len(r.removed)-1]
		}
	}
}

// pruneNames takes the tools out of a choice's lists. It returns one that the
// choice names by itself, or of a list that has no others.
func (r *removal) pruneNames(choice Value, patch *strictjson.Patch) (forced *tool.Tool) {
	if choice.IsArray() {
		left := 0
		for i, entry := range choice.Elements() {
			if named := r.pruneNames(entry, new(strictjson.Patch)); named != nil {
				forced = named
				patch.Child(strconv.Itoa(i)).Remove = true
			} else {
				left++
			}
		}
		if left > 0 {
			return nil
		}
		return forced
	}
	for key, member := range choice.Members() {
		if named := r.pruneNames(member, patch.Child(key)); named != nil {
			return named
		}
	}
	if text := choice.Text(); !choiceWords[strings.ToLower(text)] {
		return r.names[text]
	}
	return nil
}

// choiceWords are the vendors' own words in a choice, which name no tool.
var choiceWords = map[string]bool{
	"auto": true, "none": true, "any": true, "required": true, "validated": true,
	"tool": true, "function": true, "custom": true, "allowed_tools": true, "mcp": true,
}

// demandsCall reports whether a choice makes the model call some tool.
func demandsCall(choice Value) bool {
	for _, mode := range []Value{choice, At(choice, "type"), At(choice, "mode")} {
		if word := strings.ToLower(mode.Text()); word == "required" || word == "any" {
			return true
		}
	}
	return At(choice, "any").Present()
}
