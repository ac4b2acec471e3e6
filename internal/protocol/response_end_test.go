package protocol_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/protocol/anthropic"
	"toolgate.example/toolgate/internal/protocol/bedrock"
	"toolgate.example/toolgate/internal/protocol/cohere"
	"toolgate.example/toolgate/internal/protocol/gemini"
	"toolgate.example/toolgate/internal/protocol/ollama"
	"toolgate.example/toolgate/internal/protocol/openai"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

func explained(t *testing.T, format wire.Format, body string) (string, bool) {
	t.Helper()
	value, err := strictjson.ParseString(body)
	if err != nil {
		t.Fatal(err)
	}
	return format.Explain(value, "No.")
}

func TestAnExplainedAnswerHasNoCalls(t *testing.T) {
	for _, c := range []struct {
		format            wire.Format
		body, query, want string
	}{
		{openai.Chat{}, `{"id":"c","choices":[{"message":{"content":"Hi","tool_calls":["CALL"],"Tool_Calls":["CALL"]},"logprobs":"CALL"},
			{"message":{"content":null,"function_call":"CALL"},"finish_reason":"function_call"}]}`,
			"[id,choices.#.message.content,choices.#.finish_reason]", `["c",["Hi\n\nNo.","No."],["stop","stop"]]`},
		{openai.Chat{}, `{"choices":[{"message":{"content":[{"type":"text","text":"Hi"}],"tool_calls":["CALL"]}}]}`,
			"choices.0.message.content.#.text", `["Hi","\n\nNo."]`},
		{openai.Responses{}, `{"status":"incomplete","output":[{"type":"web_search_call"},{"type":"function_call","name":"CALL"},{"type":"novel","name":"CALL"}]}`,
			"[status,output.#.type,output.1.content.0.text]", `["completed",["web_search_call","message"],"No."]`},
		{anthropic.Messages{}, `{"content":[{"type":"server_tool_use"},{"type":"tool_use","name":"CALL"},{"type":"text","type":"tool_use","name":"CALL"}]}`,
			"[stop_reason,content.#.type,content.1.text]", `["end_turn",["server_tool_use","text"],"No."]`},
		{gemini.GenerateContent{}, `{"candidates":[{"content":{"parts":[{"text":"Hi"},{"functionCall":"CALL"},{"function_call":"CALL"}]},"finishMessage":"CALL"}]}`,
			"candidates.0.[finishReason,content.parts.#.text]", `["STOP",["Hi","\n\nNo."]]`},
		{gemini.Interactions{}, `{"status":"requires_action","steps":[{"type":"thought"},{"type":"function_call","name":"CALL"}]}`,
			"[status,steps.#.type,steps.1.content.0.text]", `["completed",["thought","model_output"],"No."]`},
		{bedrock.Converse{}, `{"output":{"message":{"content":[{"toolUse":{"type":"server_tool_use"}},{"toolUse":{"name":"CALL"}}]}}}`,
			"[stopReason,output.message.content.1.text]", `["end_turn","No."]`},
		{cohere.Chat{}, `{"message":{"tool_plan":"Hi","tool_calls":["CALL"]}}`,
			"[finish_reason,message.tool_plan,message.content.0.text]", `["COMPLETE","Hi","No."]`},
		{ollama.Chat{}, `{"message":{"content":"","tool_calls":["CALL"]}}`, "[done_reason,message.content]", `["stop","No."]`},
	} {
		got, ok := explained(t, c.format, c.body)
		if !ok || !json.Valid([]byte(got)) || strings.Contains(got, "CALL") || gjson.Get(got, c.query).Raw != c.want {
			t.Errorf("%T: got %s", c.format, got)
		}
		for _, other := range []string{`{"batch":[` + c.body + `]}`, `[` + c.body + `]`} {
			if got, ok := explained(t, c.format, other); ok {
				t.Errorf("%T: another shape became %s", c.format, got)
			}
		}
	}
}

func TestAStreamEndsWithItsVendorsError(t *testing.T) {
	for _, c := range []struct {
		first               string // an event that shows the format
		api                 string
		textAt, paths, want string
	}{
		{`{"choices":[]}`, gemini.Name, "error.message", "error.code", `"undeclared_tool"`},
		{responseStart, "", "message", "type,code,error.code", `error "error","undeclared_tool","undeclared_tool"`},
		{anthropicStart, bedrock.Name, "error.message", "error.type", `error "permission_error"`},
		{`{"event_type":"interaction.created"}`, gemini.Name, "error.message", "event_type", `error "error"`},
		{"", "", "error.message", "type", `error "error"`},
		{"", gemini.Name, "error.message", "error.code", `403`},
		{"", bedrock.Name, "message", "none", `validationException`},
		{"", cohere.Name, "delta.error", "delta.finish_reason", `message-end "ERROR" | [DONE]`},
		{"", ollama.Name, "error", "@keys.#", `1`},
	} {
		d := &wire.Denial{Client: wire.Client{API: c.api}, Decision: decision.Decision{
			Verdict: decision.Block, Code: decision.UndeclaredTool, Findings: []decision.Finding{{Message: "a \"quoted\"\nreason \xff"}},
		}}
		response := protocol.NewResponse(&d.Client, protocol.ResponseOptions{Proposals: true})
		if c.first != "" {
			if _, err := response.Read(stream.Event{Data: c.first}, stream.SSE, nil); err != nil {
				t.Fatal(err)
			}
		}
		events, _ := response.Stop(d, stream.SSE, false)
		if outline(t, events, c.paths) != c.want || gjson.Get(events[0].Data, c.textAt).Str != d.Reason() {
			t.Errorf("%q, %q: got %+v", c.first, c.api, events)
		}
	}
}
