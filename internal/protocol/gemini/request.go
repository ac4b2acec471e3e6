package gemini

import (
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/tool"
)

// Recognizes implements wire.RequestProtocol.
func (Protocol) Recognizes(path string, header http.Header) bool {
	hasGooglePath := strings.Contains(wire.LastSegment(path), ":") || strings.Contains(path, "/v1beta")
	return hasGooglePath || len(header["X-Goog-Api-Key"]) > 0 || len(header["X-Goog-Api-Client"]) > 0
}

// builtinKeys name Google's own tools. Any other key does too, in an entry that
// is nothing else. These count even beside a type or a name.
var builtinKeys = [...]string{
	"googleSearch", "googleSearchRetrieval", "enterpriseWebSearch", "parallelAiSearch", "exaAiSearch",
	"googleMaps", "urlContext", "fileSearch", "retrieval", "codeExecution", "computerUse",
}

// noCalls is the functionCallingConfig that allows none.
const noCalls = `{"mode":"NONE"}`

// Vocabulary implements wire.RequestProtocol.
func (Protocol) Vocabulary() wire.Vocabulary {
	toolKeys := map[string]wire.KeyReader{"functionDeclarations": readDeclarations, "mcpServers": readServers}
	for _, key := range builtinKeys {
		toolKeys[key] = wire.BuiltinKey
	}
	return wire.Vocabulary{
		Item: readFoundTools,
		Fields: map[string]wire.FieldReader{
			"setup":               wire.WrapperField,
			"interaction":         wire.WrapperField,
			"base_agent":          readBaseAgent,
			"environment":         readRemoteEnvironment,
			"default_environment": readRemoteEnvironment,
			"base_environment":    readRemoteEnvironment,
			"agent_config":        readAgentConfig,
		},

		ServerTypes: []string{"mcp_server"},
		ToolKeys:    toolKeys,
		SchemaPaths: [][]string{{"parametersJsonSchema"}, {"parameters_json_schema"}},

		NonEmptyLists: []string{"functionDeclarations", "function_declarations", "mcpServers", "mcp_servers"},
		Choices: []wire.ToolChoice{
			{Path: "/toolConfig/functionCallingConfig", OfFunctions: true, None: noCalls},
			{Path: "/toolConfig/function_calling_config", OfFunctions: true, None: noCalls},
			{Path: "/tool_config/functionCallingConfig", OfFunctions: true, None: noCalls},
			{Path: "/tool_config/function_calling_config", OfFunctions: true, None: noCalls},
			{Path: "/generation_config/tool_choice", None: `"none"`},
		},

		PromptKeys:   []string{"contents", "input"},
		AnsweredKeys: []string{"input", "request", "generateContentRequest", "generate_content_request"},
		StoringPaths: []string{"agents", "cachedcontents"},
		BulkMethods:  []string{"embedcontent", "batchembedcontents"},
		Aliases:      computerAliases,
	}
}

// ReadRequest reads generateContent, its batches and caches, and Live's tokens.
// Google takes each key in camel case and in snake case.
func (Protocol) ReadRequest(r *wire.RequestReader, body wire.Value, at string) {
	offerStored(r, tool.StoredPrefix+"cached_content", body, "cachedContent", "cached_content", at)
	readWrapped(r, body, "generateContentRequest", "generate_content_request", at)
	readWrapped(r, body, "bidiGenerateContentSetup", "bidi_generate_content_setup", at)
	r.Wrapped(body, "request", at)
	r.Wrapped(body, "batch", at)
	if config, key := r.EitherKey(body, "inputConfig", "input_config"); config.IsObject() {
		readBatchInput(r, config, at+"/"+key)
	}
	readUntypedEnvironment(r, body, at)
}

func readBatchInput(r *wire.RequestReader, config wire.Value, at string) {
	offerStored(r, wire.StoredBatch, config, "fileName", "file_name", at)
	offerStored(r, wire.StoredBatch, config, "gcsSource", "gcs_source", at)
	offerStored(r, wire.StoredBatch, config, "bigquerySource", "bigquery_source", at)
	r.Batch(r.Get(config, "requests"), at+"/requests")
}

func offerStored(r *wire.RequestReader, name string, object wire.Value, camel, snake, at string) {
	if reference, key := r.EitherKey(object, camel, snake); reference.Present() {
		r.OfferStored(name, object, key, at)
	}
}

func readWrapped(r *wire.RequestReader, object wire.Value, camel, snake, at string) {
	if inner, key := r.EitherKey(object, camel, snake); inner.IsObject() {
		r.Inner(inner, at+"/"+key)
	}
}

func readDeclarations(r *wire.RequestReader, key string, list wire.Value, place wire.Place) {
	for declaration, declarationPlace := range r.Entries(list, place.Within(key)) {
		r.OfferFunction(declarationPlace, declaration)
	}
}

func readServers(r *wire.RequestReader, key string, list wire.Value, place wire.Place) {
	for server, serverPlace := range r.Entries(list, place.Within(key)) {
		transport := r.Either(server, "streamableHttpTransport", "streamable_http_transport")
		before := len(r.Found.Tools)
		r.OfferPrefixed(serverPlace, tool.MCPPrefix, r.Get(transport, "url"))
		r.AddOtherNames(before, key, "mcp_servers", r.Get(server, "name").Text())
	}
}

// readFoundTools reads the tools that a search has added to an interaction.
func readFoundTools(r *wire.RequestReader, item *wire.Item) {
	found := r.Get(item.Value, "result")
	if found.Present() && r.Get(item.Value, "type").Text() == "tool_search_result" {
		r.ToolList(found, item.Path()+"/result")
	}
}

// computerActions are the functions that a model calls once it has computer use.
var computerActions = []string{
	tool.BuiltinPrefix + "computer", // OpenAI's calls to its tool of the same name
	"open_web_browser", "wait_5_seconds", "go_back", "go_forward", "search", "navigate",
	"click_at", "hover_at", "type_text_at", "key_combination", "scroll_document", "scroll_at", "drag_and_drop",
	// From Gemini 3.5 on.
	"click", "double_click", "triple_click", "middle_click", "right_click", "mouse_down", "mouse_up", "move", "scroll",
	"type", "press_key", "key_down", "key_up", "hotkey", "wait", "take_screenshot",
}

func computerAliases(name string) []string {
	if name == tool.BuiltinPrefix+"computer_use" {
		return computerActions
	}
	return nil
}
