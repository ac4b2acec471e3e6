package policy_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/policy"
)

// Two rules block, so that a call which only the later one stops is seen to get its own verdict.
const twoRulesPack = `
pack: {on_blocked_proposal: tool_error}
policy:
  tool-validation: {allow_undeclared: true, enforce_at: proposal, denied_tools: [drop, "builtin:shell", "builtin:apply_patch"]}
  tool-security:
    rules: [{fields: [q, input], pattern: SEC.ET}]
`

const asksWithTools = `{"stream":true,"tools":[{"name":"sql"}]%s}`

func withTools(members, contentType, body string) exchange {
	return answered(fmt.Sprintf(asksWithTools, members), contentType, body)
}

func chatDelta(delta string) string {
	return `{"id":"c","choices":[{"index":0,"delta":` + delta + `}]}`
}

const chatCallsEnd = `{"id":"c","choices":[{"index":0,"delta":{},"finish_reason":"tool_calls"}],"usage":{"total_tokens":77}}`

func itemEvents(item, start string, pieces ...string) string {
	events := []string{
		`{"type":"response.created","response":{"id":"r","output":[]}}`,
		`{"type":"response.output_item.added","output_index":0,"item":` + start + `}`,
	}
	events = append(events, pieces...)
	return sse(append(events,
		`{"type":"response.output_item.done","output_index":0,"item":`+item+`}`,
		`{"type":"response.completed","response":{"output":[`+item+`],"usage":{"total_tokens":77}}}`)...)
}

func geminiParts(parts string) string {
	return `{"candidates":[{"content":{"parts":[` + parts + `]}}]}`
}

// Each of these has SECRET in a blocked call. What is marked KEEP, and the usage, must arrive.
var standInShapes = []struct{ name, contentType, body, want string }{
	{"chat, three calls in one answer", typeJSON, `{"choices":[{"message":{"tool_calls":[
		{"id":"KEEP1","function":{"name":"drop","arguments":"{\"x\":\"SECRET\"}"}},
		{"id":"KEEP2","function":{"name":"sql","arguments":"{\"q\":\"KEEP3\"}"}},
		{"id":"KEEP4","function":{"name":"sql","arguments":"{\"q\":\"SECRET\"}"}}]}}],"usage":{"total_tokens":77}}`, "! sql !"},
	{"chat, custom and legacy", typeJSON, `{"choices":[{"message":{"function_call":{"name":"drop","arguments":"\"SECRET\""},
		"tool_calls":[{"id":"KEEP1","type":"custom","custom":{"name":"sql","input":"SECRET"}}]}}]}`, "! !"},
	{"chat, custom in pieces", typeSSE, sse(
		chatDelta(`{"tool_calls":[{"index":0,"id":"KEEP1","type":"custom","custom":{"name":"sql","input":""}}]}`),
		chatDelta(`{"tool_calls":[{"index":0,"custom":{"input":"SECRET"}}]}`), chatCallsEnd, "[DONE]"), "!"},
	{"chat, legacy in pieces", typeSSE, sse(
		chatDelta(`{"function_call":{"name":"drop","arguments":""}}`),
		chatDelta(`{"function_call":{"arguments":"{\"x\":\"SECRET\"}"},"content":"KEEP1"}`), chatCallsEnd, "[DONE]"), "!"},
	{"chat, signed calls on one index", typeSSE, sse(
		chatDelta(`{"tool_calls":[{"id":"KEEP1","extra_content":{"sig":"KEEP2"},"function":{"name":"sql","arguments":"{\"q\":\"SECRET\"}"}}]}`),
		chatDelta(`{"tool_calls":[{"id":"KEEP3","function":{"name":"sql","arguments":"{}"}}]}`), chatCallsEnd, "[DONE]"), "! sql"},
	{"chat, never closed", typeSSE, sse(
		chatDelta(`{"tool_calls":[{"index":0,"id":"KEEP1","function":{"name":"drop","arguments":"{\"SECRET"}}]}`)), "!"},
	{"responses, custom", typeSSE, itemEvents(
		`{"type":"custom_tool_call","id":"KEEP1","call_id":"KEEP2","name":"sql","input":"SECRET"}`,
		`{"type":"custom_tool_call","id":"KEEP1","call_id":"KEEP2","name":"sql","input":""}`,
		`{"type":"response.custom_tool_call_input.delta","output_index":0,"delta":"SECRET"}`,
		`{"type":"response.custom_tool_call_input.done","output_index":0,"input":"SECRET"}`), "!"},
	{"responses, shell", typeSSE, itemEvents(
		`{"type":"shell_call","id":"KEEP1","call_id":"KEEP2","action":{"commands":["SECRET"]}}`,
		`{"type":"shell_call","id":"KEEP1","call_id":"KEEP2","action":{"commands":[]}}`,
		`{"type":"response.shell_call_command.added","output_index":0,"command":""}`,
		`{"type":"response.shell_call_command.delta","output_index":0,"delta":"SECRET"}`,
		`{"type":"response.shell_call_command.done","output_index":0,"command":"SECRET"}`), "!"},
	{"responses, patch", typeSSE, itemEvents(
		`{"type":"apply_patch_call","id":"KEEP1","call_id":"KEEP2","operation":{"path":"SECRET","diff":"+SECRET"}}`,
		`{"type":"apply_patch_call","id":"KEEP1","call_id":"KEEP2","operation":{"path":"SECRET","diff":""}}`,
		`{"type":"response.apply_patch_call_operation_diff.delta","output_index":0,"delta":"+SECRET"}`), "!"},
	{"responses, whole", typeJSON, `{"output":[{"type":"reasoning","encrypted_content":"KEEP1"},
		{"type":"function_call","id":"KEEP2","call_id":"KEEP3","namespace":"db","name":"drop","arguments":"\"SECRET\""}]}`, "!"},
	{"anthropic, whole", typeJSON, `{"content":[{"type":"thinking","signature":"KEEP1"},
		{"type":"tool_use","id":"KEEP2","name":"sql","input":{"q":"SECRET"}},{"type":"tool_use","id":"KEEP3","name":"sql","input":{}}]}`, "! sql"},
	{"gemini, signed", typeSSE, sse(geminiParts(
		`{"functionCall":{"id":"KEEP1","name":"sql","args":{"q":"SECRET"}},"thoughtSignature":"KEEP2"},{"functionCall":{"name":"sql"}}`)), "! sql"},
	{"gemini, partial arguments", typeSSE, sse(
		geminiParts(`{"functionCall":{"name":"sql","willContinue":true},"thoughtSignature":"KEEP1"}`),
		geminiParts(`{"functionCall":{"partialArgs":[{"jsonPath":"$.q","stringValue":"SECRET"}],"willContinue":true}}`),
		geminiParts(`{"functionCall":{}}`), geminiParts(`{"functionCall":{"name":"sql","args":{"q":"KEEP2"}}}`)), "! sql"},
	{"gemini, an array", typeJSON, "[" + geminiParts(`{"functionCall":{"name":"drop","args":{"q":"SECRET"}}}`) + ",\r\n" +
		geminiParts(`{"text":"KEEP1"}`) + "]", "!"},
	{"code assist", typeSSE, sse(`{"response":` + geminiParts(`{"functionCall":{"name":"sql","args":{"q":"SECRET"}}}`) + `,"traceId":"KEEP1"}`), "!"},
	{"interactions", typeSSE, sse(
		`{"event_type":"step.start","index":0,"step":{"type":"function_call","id":"KEEP1","signature":"KEEP2","name":"sql","arguments":{}}}`,
		`{"event_type":"step.delta","index":0,"delta":{"type":"arguments_delta","arguments":"{\"q\":"}}`,
		`{"event_type":"step.delta","index":0,"delta":{"type":"arguments_delta","arguments":"\"SECRET\"}"}}`,
		`{"event_type":"step.stop","index":0}`,
		`{"event_type":"step.start","index":1,"step":{"type":"function_call","id":"KEEP3","name":"drop","arguments":{}}}`,
		`{"event_type":"step.stop","index":1}`,
		`{"event_type":"interaction.completed","interaction":{"steps":[`+
			`{"type":"function_call","id":"KEEP1","name":"sql","arguments":{"q":"SECRET"}}],"usage":{"total_tokens":77}}}`), "! !"},
	{"converse, whole", typeJSON, `{"output":{"message":{"content":[{"toolUse":{"toolUseId":"KEEP1","name":"sql","input":{"q":"SECRET"}}}]}}}`, "!"},
	{"cohere's first version", typeJSON, `{"text":"KEEP1","tool_calls":[{"name":"sql","parameters":{"q":"SECRET"}}],
		"chat_history":[{"role":"CHATBOT","tool_calls":[{"name":"sql","parameters":{"q":"SECRET"}}]}]}`, "!"},
	{"ollama", typeJSON, `{"message":{"content":"KEEP1","tool_calls":[{"function":{"name":"sql","arguments":{"q":"SECRET"}}}]},"done":true}`, "!"},
}

// callsIn names the calls that a client finds in a body, with ! for a stand-in.
func callsIn(t *testing.T, contentType, body string) string {
	t.Helper()
	d := withTools("", contentType, body).through(t, engineFor(t, watchingPack)).decision
	if !d.Allowed() {
		t.Fatalf("what left cannot be read: %+v\n%s", d.Findings, body)
	}
	var names []string
	for _, call := range d.Calls {
		isStandIn := call.Name == "toolgate_blocked" && strings.Contains(string(call.Arguments), "Blocked by toolgate")
		if isStandIn {
			call.Name = "!"
		}
		names = append(names, call.Name)
	}
	return strings.Join(names, " ")
}

func TestAStandInTakesTheBlockedCallsPlaceInEveryShape(t *testing.T) {
	engine := engineFor(t, twoRulesPack)
	for i, shape := range standInShapes {
		t.Run(shape.name, func(t *testing.T) {
			sent := withTools("", shape.contentType, shape.body)
			sent.cuts = rand.New(rand.NewPCG(uint64(i), 1))
			got := sent.through(t, engine)
			if calls := callsIn(t, shape.contentType, got.body); calls != shape.want || strings.Contains(got.body, "SECRET") {
				t.Fatalf("the client has %q, want %q:\n%s", calls, shape.want, got.body)
			}
			for _, kept := range []string{"KEEP1", "KEEP2", "KEEP3", "KEEP4", `"usage":{"total_tokens":77}`, "[DONE]"} {
				if strings.Count(got.body, kept) != strings.Count(shape.body, kept) {
					t.Errorf("%s is lost:\n%s", kept, got.body)
				}
			}
			if got.status != sent.status || got.decision.Verdict != "block" {
				t.Errorf("status %d, verdict %s", got.status, got.decision.Verdict)
			}
		})
	}
}

var blockedGeminiCall = geminiParts(`{"functionCall":{"name":"drop"}}`)

func TestTheFourthBlockedTurnInARowIsExplained(t *testing.T) {
	engine := engineFor(t, twoRulesPack)
	// Each is one turn with a call to NAME, and the client's answer.
	turns := []struct{ key, entries string }{
		{"messages", `{"role":"assistant","tool_calls":[{"function":{"name":"NAME"}},{"function":{"name":"NAME"}}]},{"role":"tool"}`},
		{"input", `{"type":"reasoning"},{"type":"custom_tool_call","name":"NAME"},{"type":"function_call","name":"sql"},{"type":"function_call_output"}`},
		{"contents", `{"role":"model","parts":[{"functionCall":{"name":"NAME"}}]},{"role":"user","parts":[{"functionResponse":{"name":"toolgate_blocked"}}]}`},
		{"messages", `{"role":"assistant","content":[{"type":"tool_use","name":"NAME"}]},{"role":"user","content":"toolgate_blocked"}`},
		{"messages", `{"role":"assistant","content":[{"toolUse":{"name":"NAME"}}]},{"role":"user"}`},
	}
	for _, turn := range turns {
		for history, want := range map[string]string{"!!": "!", "!!!": "", ".!!!!": "", "!!!.": "!", "!!.!!": "!"} {
			var entries []string
			for _, mark := range history {
				name := map[rune]string{'!': "toolgate_blocked", '.': "sql"}[mark]
				entries = append(entries, strings.ReplaceAll(turn.entries, "NAME", name))
			}
			members := fmt.Sprintf(`,%q:[%s]`, turn.key, strings.Join(entries, ","))
			got := withTools(members, typeSSE, sse(blockedGeminiCall)).through(t, engine)
			if calls := callsIn(t, typeSSE, got.body); calls != want || strings.Contains(got.body, `"error"`) {
				t.Errorf("after %s the client has %q, want %q:\n%s", members, calls, want, got.body)
			}
		}
	}
}

func TestATurnWhoseHistoryTheVendorKeepsIsExplained(t *testing.T) {
	engine := engineFor(t, twoRulesPack)
	for members, want := range map[string]string{
		`,"previous_response_id":"r"`: "", `,"conversation":{"id":"c"}`: "", `,"previous_interaction_id":"i"`: "",
		`,"previous_response_id":null`: "!",
	} {
		got := withTools(members, typeSSE, sse(blockedGeminiCall)).through(t, engine)
		if calls := callsIn(t, typeSSE, got.body); calls != want || !strings.Contains(got.body, "Blocked by toolgate") {
			t.Errorf("with %s the client has %q, want %q:\n%s", members, calls, want, got.body)
		}
	}
}

func TestARequestMayNotOfferTheStandInsName(t *testing.T) {
	engine := engineFor(t, twoRulesPack)
	for _, tools := range []string{
		`{"name":"toolgate_blocked"}`,
		`{"type":"namespace","name":"mcp__files","tools":[{"type":"function","name":"toolgate_blocked"}]}`,
	} {
		asked := engine.Check(t.Context(), policy.Request{Path: "/v1/responses", Body: []byte(`{"tools":[` + tools + `]}`)})
		if asked.Code != "denied_tool" {
			t.Errorf("%s: %+v", tools, asked.Findings)
		}
	}
}

func TestACallThatImitatesAStandInIsJudgedAsAnyOther(t *testing.T) {
	imitation := geminiParts(`{"functionCall":{"name":"toolgate_blocked","args":{"q":"SECRET"}}}`)
	got := withTools("", typeSSE, sse(blockedGeminiCall, imitation)).through(t, engineFor(t, twoRulesPack))
	if calls := callsIn(t, typeSSE, got.body); calls != "! !" || strings.Contains(got.body, `"q"`) {
		t.Errorf("the client has %q:\n%s", calls, got.body)
	}
}

// The writer takes two calls with no id and one index for one, and would let the second through.
func TestATurnIsExplainedWhereTheSecondReaderFindsOtherCalls(t *testing.T) {
	body := sse(
		chatDelta(`{"tool_calls":[{"function":{"name":"sql","arguments":"{}"}}]}`),
		chatDelta(`{"tool_calls":[{"function":{"name":"sql","arguments":"{\"q\":\"SECRET\"}"}}]}`), chatCallsEnd, "[DONE]")
	got := withTools("", typeSSE, body).through(t, engineFor(t, twoRulesPack))
	if calls := callsIn(t, typeSSE, got.body); calls != "" || !strings.Contains(got.body, `"finish_reason":"stop"`) {
		t.Errorf("the client has %q:\n%s", calls, got.body)
	}
}

func TestAStreamThatBreaksAfterAStandInEndsInAnError(t *testing.T) {
	body := sse(blockedGeminiCall, geminiParts(`{"functionCall":{"name":"sql","name":"drop"}}`))
	got := withTools("", typeSSE, body).through(t, engineFor(t, twoRulesPack))
	if !strings.Contains(got.body, "toolgate_blocked") || !strings.Contains(got.body, "(unreadable_response)") {
		t.Errorf("the client has:\n%s", got.body)
	}
}

func TestCodeAssistsTurnsEndInsideItsWrapper(t *testing.T) {
	answer := `{"response":` + blockedGeminiCall + `}`
	for _, mode := range []string{"error", "explain"} {
		engine := engineFor(t, strings.Replace(twoRulesPack, "tool_error", mode, 1))
		got := answered(`{"request":{"tools":[{"functionDeclarations":[{"name":"drop"}]}]}}`, typeSSE, sse(answer)).through(t, engine)
		text := gjson.Get(strings.TrimPrefix(got.body, "data: "), "response.candidates.0.content.parts.0.text").Str
		if !strings.Contains(text, "Blocked by toolgate") || strings.Contains(got.body, "functionCall") {
			t.Errorf("under %s the client has:\n%s", mode, got.body)
		}
	}
}

// opencode turns a stand-in into a call to its own tool "invalid", without the arguments.
func TestOpencodeGetsTheReasonAsTextAndItsTurnsAreCounted(t *testing.T) {
	engine := engineFor(t, twoRulesPack)
	const item = `{"type":"function_call","id":"i","call_id":"c","name":"drop","arguments":"{}"}`
	for _, body := range []string{
		sse(blockedGeminiCall),
		itemEvents(item, item),
		sse(chatDelta(`{"tool_calls":[{"index":0,"id":"c","function":{"name":"drop","arguments":"{}"}}]}`), chatCallsEnd),
		sse(`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"c","name":"drop","input":{}}}`,
			`{"type":"content_block_stop","index":0}`, `{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`),
	} {
		sent := withTools("", typeSSE, body)
		sent.request.Header = http.Header{"User-Agent": {"opencode/1.19.5"}}
		got := sent.through(t, engine)
		if callsIn(t, typeSSE, got.body) != "!" || !strings.Contains(got.body, `"\n\nBlocked by toolgate`) {
			t.Errorf("the client has:\n%s", got.body)
		}
	}
	const turn = `{"role":"assistant","content":[{"type":"tool_use","name":"invalid","input":{"tool":"toolgate_blocked"}}]},{"role":"user"},`
	got := withTools(`,"messages":[`+strings.Repeat(turn, 3)+`{"role":"user"}]`, typeSSE, sse(blockedGeminiCall)).through(t, engine)
	if calls := callsIn(t, typeSSE, got.body); calls != "" {
		t.Errorf("the fourth turn has %q", calls)
	}
}
