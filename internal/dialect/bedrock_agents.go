package dialect

import (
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

