package dialect

import (
	"encoding/json"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// inlineAgent reads one member of an agent that the request defines, by its folded key.
func (r *Reader) inlineAgent(key string, member value, at string) {
	for i, entry := range member.Objects() {
		switch key {
		case "actiongroups":
			r.actionGroup(entry, child(member, at, i))
		case "knowledgebases":
			if r.get(entry, "knowledgeBaseId").Present() {
				r.implied(BuiltinPrefix+"knowledge_base", child(member, at, i))
			}
		case "collaboratorconfigurations":
			r.stored("agent", entry, "agentAliasArn", child(member, at, i))
		case "collaborators": // which have none of their own
			for name, inner := range entry.Members() {
				if key := strictjson.Fold(name); key != "collaborators" {
					r.inlineAgent(key, inner, child(member, at, i)+strictjson.Step(name))
				}
			}
		}
	}
}

// actionGroup offers its functions, one of Bedrock's own tools, or a whole API under its own name.
func (r *Reader) actionGroup(group value, at string) {
	place := Tool{Entry: group.Raw, List: at, Index: -1}
	r.eachEntry(r.get(r.get(group, "functionSchema"), "functions"), within(place, "functionSchema/functions"), func(function value, place Tool) {
		r.named(place, "", r.get(function, "name"))
	})
	if r.get(group, "apiSchema").Present() {
		r.named(place, "", r.get(group, "actionGroupName"))
	}
	if signature := r.get(group, "parentActionGroupSignature").Text(); signature != "" { // such as ANTHROPIC.TextEditor
		place.Name = BuiltinPrefix + snakeCase(signature[strings.IndexByte(signature, '.')+1:])
		r.add(place)
	}
}

// builtinFunctions are what Bedrock calls the functions of Anthropic's groups.
var builtinFunctions = []string{"bash", "computer", "str_replace_editor", "str_replace_based_edit_tool"}

// returnedControl reads the calls that an agent hands to the client.
func (p *Proposals) returnedControl(inputs value) {
	for _, input := range inputs.Objects() {
		if call := p.get(input, "apiInvocationInput"); call.IsObject() {
			p.wholeCall("", p.get(call, "actionGroup").Text(), call)
		}
		if call := p.get(input, "functionInvocationInput"); call.IsObject() {
			name := p.get(call, "function").Text()
			group := p.get(call, "actionGroup").Text()
			arguments := p.namedParameters(p.get(call, "parameters"))
			isBuiltin := p.Aliases[group] != nil
			if isBuiltin {
				p.wholeCall("", group, arguments)
			}
			if !isBuiltin || !slices.Contains(builtinFunctions, name) { // a collaborator's group may have the same name
				p.wholeCall("", name, arguments)
			}
		}
	}
}

// namedParameters makes an object of a list in which every value is text.
func (p *Proposals) namedParameters(list value) value {
	var members []string
	for _, parameter := range list.Objects() {
		text := argumentText(p.get(parameter, "value"))
		switch kind := p.get(parameter, "type").Text(); {
		case kind != "" && kind != "string" && json.Valid([]byte(text)):
		case kind == "array" && strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]"):
			text = quotedList(text[1 : len(text)-1])
		default:
			text = strictjson.Quote(text)
		}
		members = append(members, strictjson.Quote(p.get(parameter, "name").Text())+":"+text)
	}
	return value{Raw: "{" + strings.Join(members, ",") + "}"}
}

// quotedList makes JSON of a list as Bedrock writes it: [red, blue].
func quotedList(text string) string {
	var list strings.Builder
	for element := range strings.SplitSeq(text, ",") {
		list.WriteString("," + strictjson.Quote(strings.TrimSpace(element)))
	}
	return "[" + list.String()[1:] + "]"
}
