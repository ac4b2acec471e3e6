package bedrock

import (
	"encoding/json"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
)

// builtinFunctions are what Bedrock calls the functions of Anthropic's action groups.
var builtinFunctions = []string{"bash", "computer", "str_replace_editor", "str_replace_based_edit_tool"}

// readAgentCall reads a call that an agent hands to the client.
func (r *callReader) readAgentCall(input wire.Value) {
	if call := r.Get(input, "apiInvocationInput"); call.IsObject() {
		r.ProposeJSON("", r.Name(call, "actionGroup").Text(), call)
	}
	call := r.Get(input, "functionInvocationInput")
	if !call.IsObject() {
		return
	}
	function := r.Name(call, "function").Text()
	group := r.Name(call, "actionGroup").Text()
	arguments := r.parameters(r.Get(call, "parameters"))
	isBuiltinGroup := r.Aliases[group] != nil
	if isBuiltinGroup {
		r.ProposeJSON("", group, arguments, function)
	}
	// A collaborator's group may have the same name, and functions of its own.
	if !isBuiltinGroup || !slices.Contains(builtinFunctions, function) {
		r.ProposeJSON("", function, arguments)
	}
}

// parameters makes an object of a list of {name, type, value}, in which every value is text.
func (r *callReader) parameters(list wire.Value) wire.Value {
	var members []string
	for _, parameter := range list.Objects() {
		name := strictjson.Quote(r.Get(parameter, "name").Text())
		value := parameterJSON(r.Get(parameter, "type").Text(), wire.ArgumentText(r.Get(parameter, "value")))
		members = append(members, name+":"+value)
	}
	return wire.Value{Raw: "{" + strings.Join(members, ",") + "}"}
}

func parameterJSON(kind, text string) string {
	if kind != "" && kind != "string" && json.Valid([]byte(text)) {
		return text
	}
	isBracketed := strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]")
	if kind != "array" || !isBracketed {
		return strictjson.Quote(text)
	}
	// Bedrock writes a list without quotes: [red, blue].
	var elements []string
	for element := range strings.SplitSeq(text[1:len(text)-1], ",") {
		elements = append(elements, strictjson.Quote(strings.TrimSpace(element)))
	}
	return wire.Array(elements...)
}
