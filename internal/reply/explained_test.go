package reply_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/reply"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

func explained(t *testing.T, format dialect.Format, body string) (string, bool) {
	t.Helper()
	value, err := strictjson.ParseString(body)
	if err != nil {
		t.Fatal(err)
	}
	return reply.Explained(format, value, "No.")
}

func TestAnExplainedAnswerHasNoCalls(t *testing.T) {
	for _, c := range []struct {
		format            dialect.Format
		body, query, want string
	}{
		{dialect.FormatChat, `{"id":"c","choices":[{"message":{"content":"Hi","tool_calls":["CALL"],"Tool_Calls":["CALL"]},"logprobs":"CALL"},
			{"message":{"content":null,"function_call":"CALL"},"finish_reason":"function_call"}]}`,
			"[id,choices.#.message.content,choices.#.finish_reason]", `["c",["Hi\n\nNo.","No."],["stop","stop"]]`},
		{dialect.FormatChat, `{"choices":[{"message":{"content":[{"type":"text","text":"Hi"}],"tool_calls":["CALL"]}}]}`,
			"choices.0.message.content.#.text", `["Hi","No."]`},
		{dialect.FormatResponses, `{"status":"incomplete","output":[{"type":"web_search_call"},{"type":"function_call","name":"CALL"},{"type":"novel","name":"CALL"}]}`,
			"[status,output.#.type,output.1.content.0.text]", `["completed",["web_search_call","message"],"No."]`},
		{dialect.FormatAnthropic, `{"content":[{"type":"server_tool_use"},{"type":"tool_use","name":"CALL"},{"type":"text","type":"tool_use","name":"CALL"}]}`,
			"[stop_reason,content.#.type,content.1.text]", `["end_turn",["server_tool_use","text"],"No."]`},
		{dialect.FormatGemini, `{"candidates":[{"content":{"parts":[{"text":"Hi"},{"functionCall":"CALL"},{"function_call":"CALL"}]},"finishMessage":"CALL"}]}`,
			"candidates.0.[finishReason,content.parts.#.text]", `["STOP",["Hi","\n\nNo."]]`},
		{dialect.FormatInteractions, `{"status":"requires_action","steps":[{"type":"thought"},{"type":"function_call","name":"CALL"}]}`,
			"[status,steps.#.type,steps.1.content.0.text]", `["completed",["thought","model_output"],"No."]`},
		{dialect.FormatConverse, `{"output":{"message":{"content":[{"toolUse":{"type":"server_tool_use"}},{"toolUse":{"name":"CALL"}}]}}}`,
			"[stopReason,output.message.content.1.text]", `["end_turn","No."]`},
		{dialect.FormatCohere, `{"message":{"tool_plan":"Hi","tool_calls":["CALL"]}}`,
			"[finish_reason,message.tool_plan,message.content.0.text]", `["COMPLETE","Hi","No."]`},
		{dialect.FormatOllama, `{"message":{"content":"","tool_calls":["CALL"]}}`, "[done_reason,message.content]", `["stop","No."]`},
	} {
		got, ok := explained(t, c.format, c.body)
		if !ok || !json.Valid([]byte(got)) || strings.Contains(got, "CALL") || gjson.Get(got, c.query).Raw != c.want {
			t.Errorf("%s: got %s", c.format, got)
		}
		for _, other := range []string{`{"batch":[` + c.body + `]}`, `[` + c.body + `]`} {
			if got, ok := explained(t, c.format, other); ok {
				t.Errorf("%s: another shape became %s", c.format, got)
			}
		}
	}
}

func TestAStreamEndsWithItsVendorsError(t *testing.T) {
	for _, c := range []struct {
		format              dialect.Format
		api                 string
		textAt, paths, want string
	}{
		{dialect.FormatChat, dialect.Gemini, "error.message", "error.code", `"undeclared_tool"`},
		{dialect.FormatResponses, "", "message", "type,code,error.code", `error "error","undeclared_tool","undeclared_tool"`},
		{dialect.FormatAnthropic, dialect.Bedrock, "error.message", "error.type", `error "permission_error"`},
		{dialect.FormatInteractions, dialect.Gemini, "error.message", "event_type", `error "error"`},
		{"", "", "error.message", "type", `error "error"`},
		{"", dialect.Gemini, "error.message", "error.code", `403`},
		{"", dialect.Bedrock, "message", "none", `validationException`},
		{"", dialect.Cohere, "delta.error", "delta.finish_reason", `message-end "ERROR" | [DONE]`},
		{"", dialect.Ollama, "error", "@keys.#", `1`},
	} {
		d := blocked(decision.UndeclaredTool, wire.Client{API: c.api})
		events := reply.ErrorEvents(c.format, d)
		if outline(t, events, c.paths) != c.want || gjson.Get(events[0].Data, c.textAt).Str != d.Reason() {
			t.Errorf("%q, %q: got %+v", c.format, c.api, events)
		}
	}
}
