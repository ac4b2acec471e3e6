package gemini

import (
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

func readBaseAgent(r *wire.RequestReader, field wire.Field) {
	r.OfferAgents(field.Value, field.Path())
}

// readAgentConfig reads the one setting of Google's own agents that adds a tool.
func readAgentConfig(r *wire.RequestReader, field wire.Field) {
	for key, member := range field.Members() {
		isSwitch := strictjson.SameKey(key, "enable_bigquery_tool") || strictjson.SameKey(key, "enableBigqueryTool")
		if isSwitch && member.Present() && member.Raw != "false" {
			r.Offer(wire.PlaceAt(field.Path()+"/"+key), tool.BuiltinPrefix+"bigquery")
		}
	}
}

// readRemoteEnvironment finds a new machine on which the model has a shell.
func readRemoteEnvironment(r *wire.RequestReader, field wire.Field) {
	for key, member := range field.Members() {
		if strictjson.SameKey(key, "type") && member.Text() == "remote" {
			r.Offer(wire.PlaceAt(field.Path()), wire.Environment)
		}
	}
}

// readUntypedEnvironment finds such a machine where it is given as "remote",
// by the id of an earlier one, or without its type. Only the rest of the body
// tells those from other JSON, so this reads a body and not a field.
func readUntypedEnvironment(r *wire.RequestReader, body wire.Value, at string) {
	for _, key := range [...]string{"environment", "base_environment"} {
		environment, err := body.Get(key)
		if err == nil && !environment.Present() {
			continue
		}
		hasContent := has(environment, "environment_id") || has(environment, "sources")
		isUntyped := environment.Text() != "" || (hasContent && !has(environment, "type"))
		// In an agent's request, the strict look-up refuses a key that is repeated or recased.
		needsLook := isUntyped || err != nil
		if needsLook && isAgentRequest(body) && r.Get(body, key).Present() {
			r.Offer(wire.PlaceAt(at+"/"+key), wire.Environment)
		}
	}
}

// isAgentRequest tells an interaction or an agent from other JSON, and from a
// chat, in which "environment" may well be a word such as "production".
func isAgentRequest(body wire.Value) bool {
	hasModel := has(body, "model") || has(body, "agent") || has(body, "base_agent") || has(body, "previous_interaction_id")
	isChat := has(body, "messages") && !has(body, "input")
	return hasModel && !isChat
}

// has counts a key that is repeated or recased as present.
func has(object wire.Value, key string) bool {
	member, err := object.Get(key)
	return err != nil || member.Present()
}
