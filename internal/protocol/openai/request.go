package openai

import (
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// Recognizes implements wire.RequestProtocol. A caller that no protocol
// recognises gets OpenAI's errors too, so these are only the paths that
// another protocol might claim.
func (Protocol) Recognizes(path string, _ http.Header) bool {
	last := wire.LastSegment(path)
	return last == "completions" || last == "responses" || strings.Contains(path, "/threads/")
}

// Vocabulary implements wire.RequestProtocol.
func (Protocol) Vocabulary() wire.Vocabulary {
	fields := map[string]wire.FieldReader{
		"target":              wire.WrapperField,
		"delegation":          wrapperUnder("responses"),
		"data_source":         wrapperUnder("sampling_params"),
		"items":               readItemsField,
		"workflow":            readWorkflow,
		"multi_agent":         readMultiAgent,
		"environment":         readEnvironment,
		"default_environment": readEnvironment,
	}
	addRouterFields(fields)
	return wire.Vocabulary{
		Item:    readItemTools,
		Fields:  fields,
		Finish:  noteRealtime,
		Aliases: searchAliases,

		FunctionTypes:   []string{"FUNCTION"}, // OCI's spelling
		ServerTypes:     []string{"mcp"},
		ServerAddresses: [][]string{{"server_url"}, {"connector_id"}, {"tunnel_id"}, {"transport", "server_url"}},
		ToolTypes:       map[string]wire.TypeReader{"namespace": readNamespace},

		Choices: []wire.ToolChoice{
			{Path: "/tool_choice", None: `"none"`},
			{Path: "/toolChoice"}, // OCI's, and Bedrock's in its toolConfig
			{Path: "/parallel_tool_calls"},
			{Path: "/function_call", OfFunctions: true},
		},
		NonEmptyLists:  []string{"functions", "data_sources"},
		ContainerTypes: []string{"namespace", "additional_tools"},

		PromptKeys: []string{
			"messages", "input", "prompt", "previous_response_id", "conversation", "assistant_id", "tool_outputs", "chatrequest",
		},
		AnsweredKeys: []string{"functions", "input", "messages"},
		StoringPaths: []string{"agents", "assistants", "sessions"},
		TurnPaths:    []string{"completions", "responses"},
		BulkMethods:  []string{"embeddings", "generations", "edits", "variations"},
		SeenWhenCalled: map[string]func(*wire.Cursor, wire.Value) bool{
			tool.BuiltinPrefix + "shell":        hasLocalEnvironment,
			tool.BuiltinPrefix + "tool_search":  executesOnClient,
			tool.BuiltinPrefix + "video_read":   executesOnClient,
			tool.BuiltinPrefix + "computer_use": isComputerPreview,
		},
	}
}

// ReadRequest reads Chat, Responses, Assistants, batches and agents' sessions.
func (Protocol) ReadRequest(r *wire.RequestReader, body wire.Value, at string) {
	if functions := r.Get(body, "functions"); functions.Present() {
		r.ToolList(functions, at+"/functions")
	}
	if options, key := r.EitherKey(body, "webSearchOptions", "web_search_options"); options.Present() { // camel case is OCI's
		before := len(r.Found.Tools)
		r.Offer(wire.PlaceAt(at+"/"+key), wire.WebSearch)
		r.AddOtherNames(before, key)
	}
	for _, key := range [...]string{"input", "additional_messages", "messages"} {
		r.Conversation(r.Get(body, key), at, key)
	}
	readAttachments(r, wire.LoneItem(body, at))
	r.Wrapped(body, "session", at)
	r.Wrapped(body, "thread", at)

	if prompt := r.Get(body, "prompt"); prompt.IsObject() { // elsewhere, prompt is text
		r.OfferStored(wire.StoredPrompt, prompt, "id", at+"/prompt")
	}
	r.OfferStored(tool.StoredPrefix+"assistant", body, "assistant_id", at)
	r.OfferStored(wire.StoredBatch, body, "input_file_id", at)
	r.OfferStored(wire.StoredAgent, body, "agent_id", at)
	readAgent(r, body, at)
}

// readAgent reads an agent that a request names, defines, or names and then changes.
func readAgent(r *wire.RequestReader, body wire.Value, at string) {
	agent := r.Get(body, "agent")
	if !agent.IsObject() {
		r.OfferStored(wire.StoredAgent, body, "agent", at)
		return
	}
	at += "/agent"
	r.OfferStored(wire.StoredAgent, agent, "id", at)
	if r.Get(agent, "type").Text() == "agent_reference" { // Azure's, by name
		r.Offer(wire.PlaceAt(at), wire.StoredAgent)
	}
	r.Inner(agent, at)
}

// wrapperUnder reads a field that holds a request under one of its keys.
func wrapperUnder(key string) wire.FieldReader {
	return func(r *wire.RequestReader, field wire.Field) {
		r.Wrapped(field.Value, key, field.Path())
	}
}

func readItemsField(r *wire.RequestReader, field wire.Field) {
	r.Conversation(field.Value, field.BodyAt, field.Key)
}

func readWorkflow(r *wire.RequestReader, field wire.Field) {
	r.OfferAgents(r.Get(field.Value, "id"), field.Path()+"/id")
}

// readMultiAgent takes only a clear "no" for off, since servers coerce other values.
func readMultiAgent(r *wire.RequestReader, field wire.Field) {
	if field.Raw != "false" && r.Get(field.Value, "enabled").Raw != "false" {
		r.Offer(wire.PlaceAt(field.Path()), wire.MultiAgent)
	}
}

func readEnvironment(r *wire.RequestReader, field wire.Field) {
	for key, member := range field.Members() {
		kind := member.Text()
		if strictjson.SameKey(key, "type") && (kind == "openai_hosted" || kind == "self_hosted") {
			r.Offer(wire.PlaceAt(field.Path()), wire.Environment)
		}
	}
}

// noteRealtime covers Realtime's sessions, which call their tools over a connection of their own.
func noteRealtime(r *wire.RequestReader) {
	if strings.Contains(r.Source.NormalPath, "/realtime/") {
		r.Found.StoresTools = true
	}
}
