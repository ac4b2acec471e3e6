package bedrock

import (
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// readInlineAgent reads one field of an agent that the request itself defines.
func readInlineAgent(r *wire.RequestReader, field wire.Field) {
	key := strictjson.Fold(field.Key)
	for i, entry := range field.Objects() {
		at := wire.Child(field.Value, field.Path(), i)
		switch key {
		case "actiongroups":
			readActionGroup(r, entry, at)
		case "knowledgebases":
			if r.Get(entry, "knowledgeBaseId").Present() {
				r.Offer(wire.PlaceAt(at), tool.BuiltinPrefix+"knowledge_base")
			}
		case "collaboratorconfigurations":
			r.OfferStored(wire.StoredAgent, entry, "agentAliasArn", at)
		case "collaborators":
			readCollaborator(r, entry, at)
		}
	}
}

// readCollaborator reads an agent within an agent, which has no collaborators of its own.
func readCollaborator(r *wire.RequestReader, agent wire.Value, at string) {
	for key, member := range agent.Members() {
		switch strictjson.Fold(key) {
		case "actiongroups", "knowledgebases", "collaboratorconfigurations":
			readInlineAgent(r, wire.Field{Value: member, Key: key, Body: agent, BodyAt: at})
		}
	}
}

// readLoneActionGroup reads a request that adds a group to a stored agent.
func readLoneActionGroup(r *wire.RequestReader, field wire.Field) {
	// The strict look-up refuses a repeated key, so the body is read only once.
	if r.Get(field.Body, "actionGroupName").IsString() {
		readActionGroup(r, field.Body, field.BodyAt)
	}
}

// readActionGroup offers a group's functions, a whole API under the group's
// name, or one of Bedrock's own tools.
func readActionGroup(r *wire.RequestReader, group wire.Value, at string) {
	place := wire.PlaceAt(at)
	place.Entry = group.Raw
	functions := r.Dig(group, "functionSchema", "functions")
	for function, functionPlace := range r.Entries(functions, place.Within("functionSchema/functions")) {
		r.Offer(functionPlace, r.Get(function, "name").Text())
	}
	if r.Get(group, "apiSchema").Present() {
		r.Offer(place, r.Get(group, "actionGroupName").Text())
	}
	signature := r.Get(group, "parentActionGroupSignature").Text() // such as ANTHROPIC.TextEditor
	if signature != "" {
		kind := tool.SnakeCase(signature[strings.IndexByte(signature, '.')+1:])
		r.OfferBuiltin(place, wire.Builtin{Kind: kind, Written: signature, Label: r.Get(group, "actionGroupName").Text()})
	}
}
