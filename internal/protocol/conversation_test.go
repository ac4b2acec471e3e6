package protocol_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/protocol/history"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/testutil/corpus"
	"toolgate.example/toolgate/internal/tool"
)

func conversationOf(t *testing.T, path, body string) *tool.Conversation {
	t.Helper()
	reader := protocol.NewReader()
	t.Cleanup(reader.Release)
	workspace := httpbody.NewWorkspace(t.Context(), httpbody.NewLimiter(1<<30).Reserve())
	request, err := reader.Read(&protocol.Source{
		Method: http.MethodPost, Path: path, NormalPath: path, Body: []byte(body), Limit: 1 << 25, Workspace: &workspace,
	})
	if err != nil {
		t.Fatal(err)
	}
	return protocol.ReadConversation(request, path)
}

var shortOrigins = map[string]string{
	history.Attachment: "attachment", history.VendorTool: "vendor", history.UnknownCall: "orphan", history.Unrecognised: "unknown",
	history.Ambiguous: "ambiguous", history.PlainPrompt: "prompt", history.KeptHistory: "kept", history.Compacted: "compacted",
}

// summaryOf has a word for each entry, with the text of those that may be trusted.
func summaryOf(conversation *tool.Conversation) string {
	var words []string
	for _, entry := range conversation.Entries {
		var texts []string
		for _, text := range entry.Texts {
			texts = append(texts, text.String())
		}
		text := strings.Join(texts, "+")
		switch entry.Kind {
		case tool.EntrySystem:
			words = append(words, "system:"+text)
		case tool.EntryUser:
			words = append(words, "user:"+text)
		case tool.EntryModel:
			words = append(words, "model")
		case tool.EntryCall:
			words = append(words, fmt.Sprintf("%s(%s)%t", entry.Call.Name, entry.Call.Arguments, entry.Call.OK()))
		case tool.EntryResult:
			words = append(words, entry.Call.Name+"="+text)
		case tool.EntryUnseen:
			words = append(words, "?"+shortOrigins[entry.Origin])
		case tool.EntryUntrusted:
			words = append(words, "!"+shortOrigins[entry.Origin])
		}
	}
	return strings.Join(words, " ")
}

func TestConversations(t *testing.T) {
	const (
		callA = `{"id":"1","function":{"name":"a","arguments":"{}"}}`
		useA  = `{"role":"assistant","content":[{"type":"thinking","thinking":"t"},{"type":"tool_use","id":"1","name":"a","input":{}}]}`
	)
	tests := []struct{ name, body, want string }{
		{"chat", `{"messages":[{"role":"developer","content":"s"},{"role":"user","content":[{"type":"text","text":"u"},{"type":"image_url"}]},
			{"role":"assistant","content":"m","tool_calls":[` + callA + `]},{"role":"tool","tool_call_id":"1","content":"r"}]}`,
			"system:s !attachment user:u model a({})true a=r"},
		{"function role", `{"messages":[{"role":"assistant","function_call":{"name":"a","arguments":"{}"}},{"role":"function","name":"a","content":"r"},
			{"role":"function","name":"b","content":"r"}]}`, "a({})true a=r !orphan"},
		{"one id for two calls", `{"messages":[{"role":"assistant","tool_calls":[{"id":"1","function":{"name":"b"}},` + callA + `]},
			{"role":"tool","tool_call_id":"1","content":"r"},{"role":"tool","tool_call_id":"1","content":"r"}]}`, "b()false a({})false !orphan !orphan"},
		{"an id used again", `{"messages":[{"role":"assistant","tool_calls":[{"id":"1","function":{"name":"b"}}]},{"role":"tool","tool_call_id":"1","content":"x"},
			{"role":"assistant","tool_calls":[` + callA + `]},{"role":"tool","tool_call_id":"1","content":"r"}]}`, "b()true b=x a({})true a=r"},
		{"id and name disagree", `{"messages":[{"role":"assistant","tool_calls":[` + callA + `]},{"role":"tool","tool_call_id":"1","name":"b","content":"r"},
			{"role":"tool","tool_call_id":"2","name":"a","content":"r"}]}`, "a({})false !orphan !orphan"},
		{"unknown role and block", `{"messages":[{"role":"page","content":"x"},{"role":"user","content":[{"type":"new","text":"x"}],"extra":["x"]}]}`,
			"!unknown !unknown !unknown"},
		{"a repeated key", `{"messages":[{"role":"user","content":"u"},{"role":"user","role":"tool","content":"r"}]}`, "!ambiguous !ambiguous !ambiguous"},
		{"two histories", `{"messages":[{"role":"user","content":"u"}],"input":"v"}`, "!ambiguous !ambiguous !ambiguous"},
		{"a search that leaves no step", `{"web_search_options":{},"messages":[{"role":"user","content":"u"}]}`, "?vendor user:u"},
		{"a stand-in", `{"messages":[{"role":"assistant","tool_calls":[{"id":"1","function":{"name":"toolgate_blocked","arguments":"{}"}}]},
			{"role":"tool","tool_call_id":"1","content":"no such tool"}]}`, "model model"},
		{"responses", `{"instructions":"s","input":"u","previous_response_id":"r","tools":[{"type":"web_search"}]}`, "?kept system:s user:u"},
		{"responses items", `{"input":[{"type":"reasoning"},{"type":"function_call","call_id":"1","namespace":"mcp__m","name":"a","arguments":"{}"},
			{"type":"function_call_output","call_id":"1","output":[{"type":"input_text","text":"r"}]},
			{"type":"custom_tool_call","call_id":"2","name":"exec","input":"go"},{"type":"custom_tool_call_output","call_id":"2","output":"x"},
			{"type":"shell_call","call_id":"3","action":{}},{"type":"shell_call_output","call_id":"3","output":[{"stdout":"o","outcome":{"exit_code":1}}]},
			{"type":"web_search_call"},{"id":"msg_1"},{"type":"compaction"}]}`,
			"mcp__m__a({})true mcp__m__a=r exec(go)true exec=x builtin:shell({})false builtin:shell=o builtin:web_search()true !vendor ?kept ?compacted"},
		{"anthropic", `{"system":[{"type":"text","text":"s"}],"messages":[` + useA + `,{"role":"user","content":[
			{"type":"tool_result","tool_use_id":"1","is_error":true,"content":[{"type":"text","text":"r"},{"type":"image"}]},{"type":"text","text":"u"}]}]}`,
			"system:s a({})false !attachment a=r user:u"},
		{"anthropic's own tools", `{"tools":[{"type":"bash_20250124","name":"bash"}],"messages":[{"role":"assistant","content":[
			{"type":"server_tool_use","id":"s","name":"web_search","input":{}},{"type":"web_search_tool_result","tool_use_id":"s"},
			{"type":"tool_use","id":"1","name":"bash","input":{}}]}]}`, "builtin:web_search({})true !vendor builtin:bash({})false"},
		{"gemini in Code Assist's wrapper", `{"request":{"system_instruction":{"role":"user","parts":[{"text":"s"}]},"contents":[{"parts":[{"text":"u"}]},
			{"role":"model","parts":[{"functionCall":{"name":"a","args":{}},"thoughtSignature":"x"},{"function_call":{"name":"b"}}]},
			{"role":"user","parts":[{"function_response":{"name":"b","response":{"error":"e"}}},{"functionResponse":{"id":"9","name":"a","response":{"text":1}}}]}]}}`,
			`system:s user:u a({})true b()false b={"error":"e"} a={"text":1}`},
		{"interactions", `{"input":[{"type":"text","text":"u"},{"type":"function_call","id":"1","name":"a","arguments":{}},
			{"type":"function_result","call_id":"1","result":{"n":1}},{"type":"google_search_result"}]}`, `user:u a({})true a={"n":1} !vendor`},
		{"bedrock", `{"system":[{"text":"s"},{"cachePoint":{}}],"messages":[{"role":"assistant","content":[{"toolUse":{"toolUseId":"1","name":"a","input":{}}}]},
			{"role":"user","content":[{"toolResult":{"toolUseId":"1","content":[{"json":{"n":1}}]}},{"document":{}}]}]}`, `system:s a({})true a={"n":1} !attachment`},
		{"cohere v1", `{"preamble":"s","documents":[{}],"chat_history":[{"role":"USER","message":"u"}],
			"tool_results":[{"call":{"name":"a","parameters":{}},"outputs":[{"n":1}]}]}`, `system:s !attachment user:u a({})true a={"n":1}`},
		{"cohere v2", `{"messages":[{"role":"assistant","tool_calls":[` + callA + `]},
			{"role":"tool","tool_call_id":"1","content":[{"type":"document","document":{"data":"r"}}]}]}`, "a({})true a=r"},
		{"ollama", `{"messages":[{"role":"user","content":"u","images":["x"]},{"role":"assistant","tool_calls":[{"function":{"name":"a"}},{"function":{"name":"b"}}]},
			{"role":"tool","content":"x"},{"role":"tool","tool_name":"b","content":"r"}]}`, "user:u !attachment a()false b()true !orphan b=r"},
		{"oci", `{"chatRequest":{"messages":[{"role":"USER","content":[{"type":"TEXT","text":"u"}]},
			{"role":"ASSISTANT","toolCalls":[{"type":"FUNCTION","id":"1","name":"a","arguments":"{}"}]},{"role":"TOOL","toolCallId":"1","content":[{"type":"TEXT","text":"r"}]}]}}`,
			"user:u a({})true a=r"},
		{"completion", `{"prompt":"u"}`, "!prompt"},
		{"another API", `{"query":"u"}`, "!unknown"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := summaryOf(conversationOf(t, "/", test.body)); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

func TestRecordedConversationsAreRecognised(t *testing.T) {
	suspect := []string{history.Unrecognised, history.Ambiguous, history.UnknownCall}
	for _, exchange := range corpus.Traffic(t) {
		if exchange.Status != http.StatusOK {
			continue
		}
		path, _, _ := strings.Cut(exchange.Path, "?")
		entries := conversationOf(t, path, exchange.Request).Entries
		isKept := slices.ContainsFunc(entries, func(entry tool.Entry) bool { return entry.Kind == tool.EntryUnseen })
		storesTools := strings.HasSuffix(path, "/assistants")
		for _, entry := range entries {
			if slices.Contains(suspect, entry.Origin) && !isKept && !storesTools {
				t.Errorf("%s %s: %s: %.200s", exchange.ID, path, entry.Origin, entry.Texts)
			}
		}
	}
}

func TestVendorsToolsInAResponse(t *testing.T) {
	tests := map[string]bool{
		`{"output":[{"type":"web_search_call"}]}`:                                                 true,
		`{"type":"response.output_item.added","item":{"type":"mcp_call"}}`:                        true,
		`{"type":"content_block_start","index":0,"content_block":{"type":"server_tool_use"}}`:     true,
		`{"candidates":[{"groundingMetadata":{"webSearchQueries":["q"]}}]}`:                       true,
		`{"output":{"message":{"content":[{"toolResult":{"toolUseId":"1"}}]}}}`:                   true,
		`{"choices":[{"message":{"annotations":[{"type":"url_citation"}]}}]}`:                     true,
		`{"choices":[{"message":{"content":"web_search_call","annotations":[]}}]}`:                false,
		`{"output":[{"type":"tool_search_call","execution":"client"}]}`:                           false,
		`{"output":[{"type":"function_call","name":"a","arguments":{"type":"web_search_call"}}]}`: false,
	}
	for event, want := range tests {
		response := protocol.NewResponse(&protocol.Client{}, protocol.ResponseOptions{Proposals: true, VendorTools: true, Limit: 1 << 20})
		if _, err := response.Read(stream.Event{Data: event}, stream.SSE, nil); err != nil {
			t.Fatal(err)
		}
		if got := response.UntrustedSince() != ""; got != want {
			t.Errorf("%s: got %t", event, got)
		}
	}
}
