package wire

import (
	"cmp"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// An OutputItem is a call in a list of typed output, such as {"type":"function_call"}.
// OpenAI's Responses began this form, and Gemini's Interactions has it too.
type OutputItem struct {
	Type       string
	ID         string
	Name       string
	OtherNames []string
	Arguments  Value
	FreeForm   bool // its arguments are plain text
	Builtin    bool // it is to a vendor's tool that the client runs
}

// ReadItem reports false for any other output, and for a call that the vendor runs.
func (a *Assembler) ReadItem(object Value) (OutputItem, bool) {
	object = object.Indexed()
	kind := a.Get(object, "type").Text()
	toolType, isCall := strings.CutSuffix(kind, "_call")
	if !isCall {
		return OutputItem{}, false
	}
	item := OutputItem{Type: kind, ID: cmp.Or(a.Get(object, "call_id").Text(), a.Get(object, "id").Text())}
	execution := func() string { return a.Get(object, "execution").Text() }
	switch toolType {
	case "function":
		item.Name = a.Name(object, "name").Text()
		item.Arguments = a.Get(object, "arguments")
		return item, true
	case "custom_tool":
		item.Name = a.Name(object, "name").Text()
		item.Arguments = a.Get(object, "input")
		item.FreeForm = true
		return item, true
	case "computer", "local_shell", "shell", "apply_patch":
		return item.asBuiltin(toolType, a.action(object)), true
	case "tool_search":
		return item.asBuiltin(toolType, a.action(object)), execution() == "client"
	case "video_read", "video_metadata":
		return item.asBuiltin("video_read", ownFields(object)), execution() != "server"
	}
	if execution() != "client" {
		return OutputItem{}, false
	}
	return item.asBuiltin(toolType, ownFields(object)), true // a tool that is newer than this list
}

func (i OutputItem) asBuiltin(toolType string, arguments Value) OutputItem {
	i.Name = tool.BuiltinPrefix + toolType
	i.Arguments = arguments
	i.Builtin = true
	return i
}

// ProposeItem proposes a whole item, which in a stream repeats one that came in pieces.
func (a *Assembler) ProposeItem(item *OutputItem) {
	if !item.FreeForm {
		a.ProposeJSON(item.ID, item.Name, item.Arguments, item.OtherNames...)
		return
	}
	call := FreeFormCall(item.Name, ArgumentText(item.Arguments))
	call.OtherNames = item.OtherNames
	a.Propose(item.ID, call)
}

// action returns the arguments of a call to a vendor's tool. Where it has a list
// of actions, or more than one such field, they stand under their own keys.
func (a *Assembler) action(object Value) Value {
	var found []Member
	var last Value
	for _, key := range [...]string{"action", "actions", "operation", "arguments"} {
		if member := a.Get(object, key); member.Present() {
			last = member
			found = append(found, Set(key, member.Raw))
		}
	}
	if len(found) > 1 || last.IsArray() {
		return Value{Raw: With(Value{}, found...)}
	}
	return last
}

// itemFields say what an item is, and are no arguments.
var itemFields = []string{"type", "id", "call_id", "status", "execution"}

// ownFields are the arguments of a call that has no key for them.
func ownFields(object Value) Value {
	var members []string
	for key, member := range object.Members() {
		if !slices.Contains(itemFields, key) {
			members = append(members, strictjson.Quote(key)+":"+member.Raw)
		}
	}
	return Value{Raw: "{" + strings.Join(members, ",") + "}"}
}
