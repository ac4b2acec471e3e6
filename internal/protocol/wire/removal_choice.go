package wire

import (
	"cmp"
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
	// None is the JSON that allows no call, if the setting can list the tools to choose from.
	None string
}

// pruneChoices takes the tools out of the choices of an object that has offered them.
func (r *removal) pruneChoices(object Value, patch *strictjson.Patch, at string) {
	for _, choice := range r.grammar.choices {
		value := At(object, strings.Split(choice.Path, "/")[1:]...)
		if !value.Present() {
			continue
		}
		below := patch.At(choice.Path)
		named, wasListed := r.pruneNames(value, below, "")
		hasOptions := r.hasFunction[at] || r.keepsEmptyLists || (r.hasTool[at] && !choice.OfFunctions)
		if !hasOptions && named == nil && len(r.removed) > 0 {
			named = r.removed[len(r.removed)-1]
			wasListed = true
		}
		switch {
		case named != nil && (!wasListed || demandsCall(value)):
			r.forced = named
		case !hasOptions:
			below.Remove = true
		case named != nil && choice.None == "":
			r.forced = named
		case named != nil:
			below.Replace = choice.None
		}
	}
}

// pruneNames takes the tools out of the lists in a choice, which stands under a
// key. It returns one that the choice names by itself, or in a list that has no others.
func (r *removal) pruneNames(choice Value, patch *strictjson.Patch, key string) (named *tool.Tool, wasListed bool) {
	if choice.IsArray() {
		return r.pruneNameList(choice, patch), true
	}
	for key, member := range choice.Members() {
		if named, wasListed := r.pruneNames(member, patch.Child(key), key); named != nil {
			return named, wasListed
		}
	}
	isVendorsWord := (key == "" || key == "type" || key == "mode") && choiceWords[strings.ToLower(choice.Text())]
	if isVendorsWord {
		return nil, false
	}
	return r.names[choice.Text()], false
}

// pruneNameList returns one of the tools that it has removed, if it has left none.
func (r *removal) pruneNameList(list Value, patch *strictjson.Patch) (removed *tool.Tool) {
	hasOthers := false
	for i, entry := range list.Elements() {
		named, _ := r.pruneNames(entry, new(strictjson.Patch), "name")
		patch.Child(strconv.Itoa(i)).Remove = named != nil
		removed = cmp.Or(removed, named)
		hasOthers = hasOthers || named == nil
	}
	if hasOthers {
		return nil
	}
	return removed
}

// choiceWords are the vendors' own words for the kind of a choice.
var choiceWords = map[string]bool{
	"auto": true, "none": true, "any": true, "required": true, "validated": true,
	"tool": true, "function": true, "custom": true, "allowed_tools": true, "mcp": true,
}

// demandsCall reports whether a choice makes the model call some tool.
func demandsCall(choice Value) bool {
	for _, mode := range []Value{choice, At(choice, "type"), At(choice, "mode"), At(choice, "allowed_tools", "mode")} {
		if word := strings.ToLower(mode.Text()); word == "required" || word == "any" {
			return true
		}
	}
	return At(choice, "any").Present()
}
