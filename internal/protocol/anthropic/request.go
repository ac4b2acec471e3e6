package anthropic

import (
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/tool"
)

// Recognizes implements wire.RequestProtocol.
func (Protocol) Recognizes(path string, header http.Header) bool {
	isMessages := wire.LastSegment(path) == "messages" || strings.Contains(path, "/v1/messages/")
	isOnVertex := strings.Contains(path, "/publishers/anthropic/")
	return isMessages || isOnVertex || len(header["Anthropic-Version"]) > 0
}

// Vocabulary implements wire.RequestProtocol.
func (Protocol) Vocabulary() wire.Vocabulary {
	return wire.Vocabulary{
		BeforeTools: readServers,
		Item:        readMessageTools,
		Fields: map[string]wire.FieldReader{
			"multiagent": readMultiagent,
			"subagents":  readSubagents,
		},

		ServerAddresses: [][]string{{"url"}},
		ToolTypes:       map[string]wire.TypeReader{"mcp_toolset": readServerToolset},

		PromptKeys:   []string{"messages"},
		AnsweredKeys: []string{"messages", "system"},
		StoringPaths: []string{"agents", "sessions"},
		TurnPaths:    []string{"messages"},
		Aliases:      toolsetAliases,
	}
}

// ReadRequest reads Messages and its batches. The history under "messages" is
// walked once, by package openai, which hands each entry to readMessageTools.
func (Protocol) ReadRequest(r *wire.RequestReader, body wire.Value, at string) {
	readBlockTools(r, wire.LoneItem(body, at), "system")
	if requests := r.Get(body, "requests"); requests.Present() {
		r.Batch(requests, at+"/requests")
	}
}

// serverMark is the reader's mark for a server that the request lists.
func serverMark(name string) string { return "mcp_servers: " + name }

// readServers gives the tools no Entry, because a server's entry holds its token.
func readServers(r *wire.RequestReader, body wire.Value, at string) {
	servers := r.Get(body, "mcp_servers")
	if !servers.Present() {
		return
	}
	for server, place := range r.Entries(servers, wire.PlaceAt(at+"/mcp_servers")) {
		r.Mark(serverMark(r.Get(server, "name").Text()))
		r.OfferServer(place, server)
	}
}

// readServerToolset reads an entry that only configures a server, which is
// either listed beside it or kept with an agent.
func readServerToolset(r *wire.RequestReader, entry wire.Value, place wire.Place) (understood bool) {
	if !r.Marked(serverMark(r.Get(entry, "mcp_server_name").Text())) {
		r.Offer(wire.PlaceAt(place.Path()), wire.StoredAgent)
	}
	return true
}

// readMultiagent reads what a managed agent may delegate to: a roster of stored
// agents or, in the dated form, subagents, workflows and an advisor.
func readMultiagent(r *wire.RequestReader, field wire.Field) {
	at := field.Path()
	r.OfferAgents(r.Get(field.Value, "agents"), at+"/agents")
	delegates := false
	for _, key := range [...]string{"subagents", "workflows"} { // each is on by default
		setting := r.Get(field.Value, key)
		delegates = delegates || r.Get(setting, "type").Text() != "disabled"
		r.OfferAgents(r.Get(setting, "predefined_agents"), at+"/"+key+"/predefined_agents")
	}
	if delegates && strings.HasPrefix(r.Get(field.Value, "type").Text(), "multiagent") {
		r.Offer(wire.PlaceAt(at), wire.MultiAgent)
	}
	if advisor := r.Get(field.Value, "advisor"); advisor.IsObject() && r.Get(advisor, "type").Text() != "disabled" {
		r.Offer(wire.PlaceAt(at+"/advisor"), tool.BuiltinPrefix+"advisor")
	}
}

func readSubagents(r *wire.RequestReader, field wire.Field) {
	r.OfferAgents(r.Get(field.Value, "predefined_agents"), field.Path()+"/predefined_agents")
}

func readMessageTools(r *wire.RequestReader, message *wire.Item) {
	readBlockTools(r, message, "content")
}

// readBlockTools reads the blocks under a key for tools that are added in mid-conversation.
func readBlockTools(r *wire.RequestReader, message *wire.Item, key string) {
	blocks := r.Get(message.Value, key)
	for i, block := range blocks.Objects() {
		kind := r.Get(block, "type").Text()
		if kind != "tool_addition" && kind != "compaction" {
			continue
		}
		at := wire.Child(blocks, message.Path()+"/"+key, i)
		if kind == "tool_addition" {
			readToolAddition(r, block, at)
			continue
		}
		changes := r.Get(block, "tool_changes")
		for j, change := range changes.Objects() {
			readToolAddition(r, change, wire.Child(changes, at+"/tool_changes", j))
		}
	}
}

// readToolAddition passes over references, which only point at an offered tool.
func readToolAddition(r *wire.RequestReader, block wire.Value, at string) {
	added := r.Get(block, "tool")
	if definition := r.Get(added, "definition"); definition.Present() {
		r.ToolList(definition, at+"/tool/definition")
	} else if r.Get(added, "type").Text() == "tool_definition" {
		r.Offer(wire.PlaceAt(at+"/tool"), "")
	}
}

// toolsetAliases makes a toolset an alias of itself, which tells the reader of
// the response that the set was offered. Its members are then called in its name.
func toolsetAliases(name string) []string {
	if strings.HasSuffix(name, "_toolset") {
		return []string{name}
	}
	return nil
}
