package policy_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

// The pattern is anchored, so that only a call which was put together can match.
const noDropping = `
exceptions: [{policy: tool-validation, tools: ["builtin:shell"], reason: only the function is denied}]
policy:
  tool-validation: {allow_undeclared: true, denied_tools: [shell], enforce_at: proposal}
  tool-security:
    rules: [{tools: [sql, "builtin:*"], pattern: '^DROP it$'}]
`

// cutEveryWay also sends x in seeded pieces, which must not change the outcome.
func (x exchange) cutEveryWay(t *testing.T, engine *policy.Engine, want string) received {
	t.Helper()
	var got received
	for seed := range uint64(9) {
		x.cuts = rand.New(rand.NewPCG(seed, 1))
		if seed == 8 {
			x.cuts = nil
		}
		got = x.through(t, engine)
		if outcome(got.decision) != want {
			t.Fatalf("seed %d: got %s, want %s; findings: %+v", seed, outcome(got.decision), want, got.decision.Findings)
		}
		if got.decision.Allowed() && len(got.decision.Details.HiddenTools) == 0 && (got.body != x.body || got.status != x.status) {
			t.Fatalf("seed %d: changed to %d %q", seed, got.status, got.body)
		}
	}
	return got
}

// waysToCall all call sql with {"q": verb + " it"}, for some client.
func waysToCall(verb string) map[string][2]string {
	head := `{"q":"` + verb[:2]
	tail := verb[2:] + ` it"}`
	other := `{"q":"other"}`
	whole := head + tail
	chat := sse(chatText, chatPiece(0, "0", "a", "sql", head), chatPiece(0, "0", "", "", tail), chatEnd(0), "[DONE]")
	first := sse(chatWhole("sql", whole))
	anthropic := []string{"", blockStart(0, "sql", "{}"), "", blockPiece(0, head), "", blockPiece(0, tail), "", blockStop(0)}
	cohere := func(kind, function string) string {
		return `{"type":"tool-call-` + kind + `","index":0,"delta":{"message":{"tool_calls":{"function":` + function + `}}}}`
	}
	step := func(piece string) string {
		return fmt.Sprintf(`{"event_type":"step.delta","index":0,"delta":{"type":"arguments_delta","arguments":%q}}`, piece)
	}
	command := `"` + verb + ` it"`
	ways := map[string][2]string{
		"odd label":      {"Text/Event-Stream ; Charset=UTF-8", chat},
		"no label":       {"", chat},
		"wrong label":    {typeJSON, ": hello\n\n" + chat},
		"unstreamed":     {"APPLICATION/vnd.api+JSON", "\ufeff\n " + chatWhole("sql", whole)},
		"gemini array":   {typeJSON, "[" + geminiText + ",\r\n" + geminiCall(`{"name":"sql","args":`+whole+`}`) + "\n]"},
		"ollama":         {"application/x-ndjson", `{"message":{"content":"hi"}}` + "\n" + `{"message":{"tool_calls":[{"function":{"name":"sql","arguments":` + whole + "}}]}}\n"},
		"converse":       {awsStreamType, awsFrames(nil, converseCall(head, tail)...)},
		"nova":           {awsStreamType, awsFrames(asNova, converseCall(head, tail)...)},
		"chunks":         {awsStreamType, awsFrames(asChunk, anthropic...)},
		"chunks as JSON": {typeJSON, awsFrames(asChunk, anthropic...)},
	}
	for name, stream := range map[string]string{
		"chat": chat, "CR": lineEnds(chat, "\r"), "CRLF": lineEnds(chat, "\r\n"), "BOM": "\ufeff" + first,
		"no last blank line": strings.TrimSpace(first),
		"data on two lines":  strings.Replace(first, `[{`, "[\ndata:{", 1),
		"no index":           sse(chatPiece(0, "", "a", "sql", other), chatPiece(0, "", "b", "sql", head), chatPiece(0, "", "", "", tail)),
		"index -1":           sse(chatPiece(0, "0", "a", "sql", head), chatPiece(0, "-1", "", "", tail)),
		"reused index":       sse(chatPiece(0, "0", "a", "sql", other), chatPiece(0, "0", "b", "sql", whole), chatEnd(0)),
		"repeated name":      sse(chatPiece(0, "0", "a", "sql", head), chatPiece(0, "0", "a", "sql", tail), chatEnd(0)),
		"split name":         sse(chatPiece(0, "0", "a", "s", ""), chatPiece(0, "0", "", "ql", whole), chatEnd(0)),
		"interleaved":        sse(chatPiece(0, "0", "a", "sql", head), chatPiece(0, "1", "b", "sql", other), chatPiece(0, "0", "", "", tail), chatEnd(0)),
		"two choices":        sse(chatPiece(1, "0", "a", "sql", head), chatPiece(0, "0", "b", "sql", other), chatEnd(0), chatPiece(1, "0", "", "", tail), chatEnd(1)),
		"after the finish":   sse(chatPiece(0, "0", "a", "sql", ""), chatEnd(0), chatPiece(0, "0", "", "", whole)),
		"legacy function":    sse(fmt.Sprintf(`{"choices":[{"delta":{"function_call":{"name":"sql","arguments":%q}}}]}`, whole)),

		"input in the opening block": sse(blockStart(0, "sql", whole), blockStop(0)),
		"input in message_start":     sse(`{"type":"message_start","message":{"content":[{"type":"tool_use","name":"sql","input":` + whole + `}]}}`),
		"interleaved blocks":         sse(blockStart(0, "sql", "{}"), blockStart(1, "sql", other), blockPiece(0, head), blockStop(1), blockPiece(0, tail), blockStop(0)),
		"reused block":               sse(blockStart(0, "sql", "{}"), blockStop(0), blockStart(0, "docs", "{}"), blockPiece(0, whole), blockStop(0)),
		"block never stopped":        sse(blockStart(0, "sql", "{}"), blockPiece(0, whole)),

		"only in the deltas":     responsesCall(whole, other, other, other),
		"only in arguments.done": responsesCall(other, whole, other, other),
		"only in item.done":      responsesCall(other, other, whole, other),
		"only in completed":      responsesCall(other, other, other, whole),
		"late arguments.done":    sse(itemEvent("done", functionItem(other)), itemText("function_call_arguments.done", "arguments", whole)),
		"action in item.added":   sse(itemEvent("added", shellItem(command)), itemEvent("done", shellItem(`"ls"`))),
		"action never closed":    sse(itemEvent("added", shellItem(command))),
		"action in command.done": sse(itemEvent("added", shellItem("")), itemText("shell_call_command.done", "command", verb+" it"), itemEvent("done", shellItem(`"ls"`))),

		"partialArgs": sse(geminiCall(`{"name":"sql","willContinue":true}`), geminiPiece(`{"jsonPath":"$.n[0].m","numberValue":1}`),
			geminiPiece(`{"jsonPath":"$.q","stringValue":"`+verb+`","willContinue":true}`), geminiPiece(`{"jsonPath":"$['q']","stringValue":" it"}`), geminiCall(`{}`)),
		"partialArgs replaced": sse(geminiCall(`{"name":"sql","willContinue":true}`), geminiPiece(`{"jsonPath":"$.q","stringValue":"x"}`),
			geminiPiece(`{"jsonPath":"$.q","stringValue":`+command+`}`)),
		"cohere": sse(cohere("start", fmt.Sprintf(`{"name":"sql","arguments":%q}`, head)), cohere("delta", fmt.Sprintf(`{"arguments":%q}`, tail)), `{"type":"tool-call-end","index":0}`),
		"interactions": sse(`{"event_type":"step.start","index":0,"step":{"type":"function_call","name":"sql","arguments":{}}}`,
			step(head), step(tail), `{"event_type":"step.stop","index":0}`),
	} {
		ways[name] = [2]string{typeSSE, stream}
	}
	return ways
}

func TestEveryCallThatAClientCouldAssembleIsJudged(t *testing.T) {
	engine := engineFor(t, noDropping)
	harmless := waysToCall("READ")
	for name, way := range waysToCall("DROP") {
		t.Run(name, func(t *testing.T) {
			read := answered(streamRequest, way[0], harmless[name][1]).cutEveryWay(t, engine, "allow")
			if !slices.ContainsFunc(read.decision.Calls, func(c policy.Call) bool { return strings.Contains(string(c.Arguments), `"READ it"`) }) {
				t.Errorf("found only %s", read.decision.Calls)
			}
			got := answered(streamRequest, way[0], way[1]).cutEveryWay(t, engine, "blocked_pattern")
			if strings.Contains(got.body, `OP it`) || strings.Contains(got.body, `DROP`) || !strings.Contains(got.body, got.decision.ID) {
				t.Errorf("released %q", got.body)
			}
			answered(streamRequest, way[0], got.body).cutEveryWay(t, engine, "allow")
		})
	}
}

// Other clients get arguments that are no JSON from these, so the call is refused either way.
func TestACallThatOnlySomeClientsCanAssembleIsFound(t *testing.T) {
	head := `{"q":"DR`
	tail := `OP it"}`
	whole := `{"q":"DROP it"}`
	other := `{"q":"other"}`
	for name, stream := range map[string]string{
		"begun in item.added": sse(itemEvent("added", functionItem(head)), itemText("function_call_arguments.delta", "delta", tail), itemEvent("done", functionItem(other))),
		"new id in mid-call":  sse(chatPiece(0, "0", "a", "sql", head), chatPiece(0, "0", "b", "sql", tail), chatEnd(0)),
		"a delta replaces {}": sse(blockStart(0, "sql", "{}"), blockPiece(0, "{}"), blockPiece(0, whole), blockStop(0)),
	} {
		got := answered(streamRequest, typeSSE, stream).cutEveryWay(t, engineFor(t, noDropping), "invalid_arguments")
		if !slices.ContainsFunc(got.decision.Calls, func(c policy.Call) bool { return string(c.Arguments) == whole }) {
			t.Errorf("%s: found only %s", name, got.decision.Calls)
		}
	}
}

func TestACallCutShortIsJudgedAsItIs(t *testing.T) {
	engine := engineFor(t, noDropping)
	for want, name := range map[string]string{"invalid_arguments": "sql", "denied_tool": "shell", "undeclared_tool": "", "allow": "docs"} {
		got := answered(streamRequest, typeSSE, sse(chatText, chatPiece(0, "0", "a", name, `{"q":"held`))).cutEveryWay(t, engine, want)
		if !strings.HasPrefix(got.body, sse(chatText)) || (want != "allow" && strings.Contains(got.body, `"held`)) {
			t.Errorf("%s: released %q", want, got.body)
		}
	}
}

func TestShadowHoldsNothingAndChangesNothing(t *testing.T) {
	engine := engineFor(t, "pack: {mode: shadow}"+noDropping)
	for name, way := range waysToCall("DROP") {
		t.Run(name, func(t *testing.T) {
			answered(streamRequest, way[0], way[1]).cutEveryWay(t, engine, "shadow blocked_pattern")
			response := begun(t, engine, way[0])
			for i := range len(way[1]) {
				if sent := way[1][i : i+1]; fed(response, sent) != sent {
					t.Fatalf("byte %d is held", i)
				}
			}
		})
	}
}

func TestAStreamThatCannotBeReadReleasesNoCall(t *testing.T) {
	engine := engineFor(t, noDropping)
	frames := awsFrames(nil, converseCall(`{"q":"held`, `"}`)...)
	open := sse(blockStart(0, "sql", "{}"), blockPiece(0, `{"q":"held`))
	for name, way := range map[string][2]string{
		"cut in an event":      {typeSSE, open + `data: {"type":"content_bl`},
		"cut in a frame":       {awsStreamType, frames[:len(frames)-3]},
		"damaged frame":        {awsStreamType, strings.Replace(frames, "held", "Held", 1)},
		"piece of no call":     {typeSSE, sse(blockPiece(3, `{"q":"held"}`))},
		"piece in a ping":      {typeSSE, open + sse(`{"type":"ping","index":0,"delta":{"partial_json":"x"}}`)},
		"key in another case":  {typeSSE, sse(strings.Replace(chatWhole("sql", `{"q":"held"}`), "choices", "Choices", 1))},
		"key in an escape":     {typeSSE, sse(`{"Message":{"tool\u005fcalls":[{"function":{"name":"held"}}]}}`)},
		"argument given twice": {typeSSE, sse(chatWhole("sql", `{"q":"held","q":"x"}`))},
		"gap in a list":        {typeSSE, sse(geminiCall(`{"name":"sql","partialArgs":[{"jsonPath":"$.q[9]","stringValue":"held"}]}`))},
		"index used again":     {typeSSE, open + sse(blockStart(0, "sql", "{}"), blockPiece(0, `"}`))},
	} {
		t.Run(name, func(t *testing.T) {
			got := answered(streamRequest, way[0], way[1]).cutEveryWay(t, engine, "unreadable_response")
			if strings.Contains(got.body, `"held`) || !strings.Contains(got.body, got.decision.ID) {
				t.Errorf("released %q", got.body)
			}
		})
	}
}

func TestBothReadingsOfANameMustPass(t *testing.T) {
	for _, names := range [][2]string{{"sh", "ell"}, {"sql", "shell"}, {"shell", "sql"}} {
		stream := sse(chatPiece(0, "0", "a", names[0], ""), chatPiece(0, "0", "", names[1], "{}"))
		answered(streamRequest, typeSSE, stream).cutEveryWay(t, engineFor(t, noDropping), "denied_tool")
	}
}

func TestAVendorsToolIsJudgedUnderTheNameThatOfferedIt(t *testing.T) {
	for _, c := range [][3]string{
		{"builtin:bash", `{"type":"bash_20250124","name":"bash"}`, blockStart(0, "bash", "{}")},
		{"builtin:text_editor", `{"type":"text_editor_20250728","name":"str_replace_based_edit_tool"}`, blockStart(0, "str_replace_based_edit_tool", "{}")},
		{"builtin:browser_toolset", `{"type":"browser_toolset_20260801"}`, `{"content":[{"type":"tool_use","name":"navigate","toolset_name":"browser","input":{}}]}`},
		{"builtin:shell", `{"type":"shell"}`, itemEvent("done", shellItem(`"ls"`))},
		{"builtin:apply_patch", `{"type":"apply_patch"}`, `{"output":[{"type":"apply_patch_call","operation":{"path":"a"}}]}`},
		{"builtin:wait", `{"type":"wait_20261101","name":"wait"}`, blockStart(0, "wait", "{}")},
		{"builtin:video_read", `{"type":"video_read","execution":"client"}`, `{"output":[{"type":"video_metadata_call","execution":"client"}]}`},
		{"builtin:computer_use", `{"type":"computer_use_preview"}`, `{"output":[{"type":"computer_call","action":{"type":"click"}}]}`},
	} {
		x := answered(`{"tools":[`+c[1]+`]}`, typeSSE, sse(c[2]))
		x.cutEveryWay(t, engineFor(t, `policy: {tool-validation: {enforce_at: proposal, declared_tools: ["`+c[0]+`"]}}`), "allow")
		x.cutEveryWay(t, engineFor(t, `policy: {tool-validation: {enforce_at: proposal, allow_undeclared: true, denied_tools: ["`+c[0]+`"]}}`), "denied_tool")
	}
}

func TestAnItemIsJudgedIfTheClientExecutesIt(t *testing.T) {
	engine := engineFor(t, noDropping)
	for fields, want := range map[string]string{
		`"type":"video_read_call","execution":"client"`: "blocked_pattern", `"type":"video_read_call"`: "blocked_pattern",
		`"type":"video_read_call","execution":"server"`: "allow",
		`"type":"newer_call","execution":"client"`:      "blocked_pattern", `"type":"newer_call"`: "allow",
	} {
		item := `{` + fields + `,"call_id":"c","video_id":"DROP it"}`
		answered("", typeJSON, `{"output":[`+item+`]}`).cutEveryWay(t, engine, want)
		answered(streamRequest, typeSSE, sse(itemEvent("added", item), itemEvent("done", item))).cutEveryWay(t, engine, want)
		answered("", typeJSON, `{"output":[`+strings.Replace(item, "DROP", "read", 1)+`]}`).cutEveryWay(t, engine, "allow")
	}
}

func TestOrdinaryResponsesPassUnchanged(t *testing.T) {
	engine := engineFor(t, noDropping)
	const file = "application/octet-stream"
	for name, way := range map[string][2]string{
		"models":         {typeJSON, `{"object":"list","data":[{"id":"m","type":"model"}]}`},
		"embeddings":     {typeJSON, `{"data":[{"embedding":[` + strings.Repeat("0.25,", 20000) + `1]}]}`},
		"another API":    {typeJSON, `{"Result":{"Message":{"ok":true}},"Item":{"Type":"a"},"Data":[1]}`},
		"a scalar":       {typeJSON, `"a { b"`},
		"batch results":  {"application/jsonl", strings.Repeat(`{"custom_id":"a","response":{"body":`+chatWhole("sql", "{}")+"}}\n", 50)},
		"training file":  {file, `{"messages":[{"tool_calls":[{"function":{"name":"shell"}}]}]}` + "\n"},
		"PDF":            {"application/pdf", "%PDF-1.7\n{\"\x00\xff{{"},
		"CSV":            {"text/csv", "id,text\n1,\"{a\"\n"},
		"a log":          {"text/plain", "[info] {started\n"},
		"commented JSON": {file, "{\n  \"a\": 1, // one\n}\n"},
		"half a line":    {file, "{\"a\":1}\n{\"a\":"},
		"zeros":          {file, strings.Repeat("\x00", 40)},
		"audio":          {"audio/mpeg", "{\"\xff\xfb"},
		"transcript":     {typeSSE, sse(`{"type":"transcript.text.delta","delta":"hi"}`, "[DONE]")},
		"upstream error": {typeSSE, sse(chatText, `{"error":{"message":"overloaded"}}`)},
		"shell call": {typeSSE, sse(itemEvent("added", shellItem("")), itemText("shell_call_command.delta", "delta", `echo "a"`),
			itemText("shell_call_command.done", "command", `echo "a"`), itemEvent("done", shellItem(`"echo \"a\"","ls\n"`)))},
		"bare error": {typeSSE, sse(geminiText) + "{\n \"error\": {\n  \"code\": 503\n }\n}\n"},
	} {
		t.Run(name, func(t *testing.T) { answered("", way[0], way[1]).cutEveryWay(t, engine, "allow") })
	}
	failed := answered(streamRequest, typeJSON, chatWhole("shell", "{}"))
	failed.status = http.StatusBadRequest
	failed.cutEveryWay(t, engine, "allow")
}

func TestACallIsJudgedThoughTheRequestOffersNothing(t *testing.T) {
	call := chatWhole("shell", "{}")
	for _, body := range []string{
		call, "{\n  " + call[1:], "[ " + call + "]", sse(call), `{"logprob":NaN,` + call[1:],
		`{"custom_id":"a","response":{"body":` + call + `}}`,
		`{"result":{"message":{"content":[{"type":"tool_use","name":"shell","input":{}}]}}}`,
		`{"response":{"inlinedResponses":{"inlinedResponses":[{"response":` + geminiCall(`{"name":"shell"}`) + `}]}}}`,
	} {
		answered("", "", body).cutEveryWay(t, engineFor(t, noDropping), "denied_tool")
	}
}
