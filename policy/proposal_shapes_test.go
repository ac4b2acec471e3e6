package policy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// queryRequired refuses a call to sql whose arguments are missing or cut off.
const queryRequired = `
policy:
  tool-validation:
    enforce_at: proposal
    declared_tools: [sql]
    schemas: {sql: {required: [q]}}
  argument-validation: {}
  tool-security:
    rules: [{pattern: DROP}]
`

func TestAToolOfAnAgentsOwnToolsetIsJudged(t *testing.T) {
	const use = `{"type":"agent.tool_use","id":"e","name":"bash","input":{"command":"VERB it"}}`
	for _, way := range [][2]string{{typeSSE, named(use)}, {typeJSON, `{"data":[` + use + `]}`}} {
		for _, c := range []struct{ policy, verb, want string }{
			{"tool-validation: {declared_tools: [bash]}, tool-security: {rules: [{tools: [bash], pattern: DROP}]}", "DROP", "blocked_pattern"},
			{"tool-validation: {declared_tools: [bash]}, tool-security: {rules: [{tools: [bash], pattern: DROP}]}", "read", "allow"},
			{"tool-validation: {enforce_at: proposal, allow_undeclared: true, denied_tools: ['builtin:bash']}", "read", "denied_tool"},
			{"tool-validation: {enforce_at: proposal, allow_undeclared: true, denied_tools: ['builtin:agent_toolset']}", "read", "denied_tool"},
		} {
			body := strings.ReplaceAll(way[1], "VERB", c.verb)
			got := answered("", way[0], body).cutEveryWay(t, engineFor(t, "policy: {"+c.policy+"}"), c.want)
			if c.want != "allow" && strings.Contains(got.body, c.verb+" it") {
				t.Errorf("released %q", got.body)
			}
		}
	}
}

const (
	openedMessage = `{"type":"message_start","message":{"content":[]}}`
	openedText    = `{"type":"content_block_start","index":0,"content_block":{"type":"text","text":"Pushing."}}`
	stoppedShort  = `{"type":"content_block_stop","index":0,"incomplete":true}`
)

func fallbackThenCall(query string) string {
	const fallback = `{"type":"content_block_start","index":0,"content_block":{"type":"fallback","to":{"model":"n"}}}`
	return named(fallback, blockStop(0), blockStart(1, "sql", "{}"), blockPiece(1, `{"q":"`+query+`"}`), blockStop(1))
}

func TestAStreamGoesOnAfterAFallback(t *testing.T) {
	for query, want := range map[string]string{"read": "allow", "DROP": "blocked_pattern"} {
		stream := named(openedMessage, openedText, stoppedShort) + fallbackThenCall(query)
		answered(streamRequest, typeSSE, stream).cutEveryWay(t, engineFor(t, queryRequired), want)
	}
}

func TestAPartialCallIsWithheldAndTheStreamGoesOn(t *testing.T) {
	const end = `{"type":"message_delta","delta":{"stop_reason":"max_tokens","stop_details":{"resumption":{"token":"more"}}}}`
	for _, arguments := range []string{"", `{"q":"DROP`, `{"q":"DROP"}`} {
		partial := named(blockStart(0, "sql", "{}"), blockPiece(0, arguments), stoppedShort)
		for _, rest := range []string{named(end, `{"type":"message_stop"}`), fallbackThenCall("read")} {
			got := answered(streamRequest, typeSSE, named(openedMessage)+partial+rest).through(t, engineFor(t, queryRequired))
			expect(t, got.decision, "allow")
			if got.body != named(openedMessage)+rest {
				t.Errorf("got %q", got.body)
			}
		}
	}
}

func TestAnExplanationTakesNoNoticeOfAWithheldCall(t *testing.T) {
	engine := engineFor(t, "pack: {on_blocked_proposal: explain}"+queryRequired)
	stream := named(openedMessage, blockStart(0, "sql", "{}"), stoppedShort) + fallbackThenCall("DROP")
	got := answered(streamRequest, typeSSE, stream).cutEveryWay(t, engine, "blocked_pattern")
	if strings.Contains(got.body, "tool_use") || !strings.Contains(got.body, `"index":1,"delta":{"type":"text_delta","text":"Blocked`) {
		t.Errorf("got %q", got.body)
	}
}

// looseChat streams a call in pieces of a size, with a name and a finish reason in each chunk but the first.
func looseChat(arguments string, size int, name, reason string) string {
	finished := func(chunk string) string {
		return strings.TrimSuffix(chunk, "}]}") + `,"finish_reason":` + reason + "}]}"
	}
	chunks := []string{finished(chatPiece(0, "0", "a", "sql", ""))}
	for piece := range slices.Chunk([]byte(arguments), size) {
		chunks = append(chunks, finished(chatPiece(0, "0", "", name, string(piece))))
	}
	return sse(append(chunks, finished(chatPiece(0, "0", "", name, "")), "[DONE]")...)
}

func TestChatMayRepeatItsNameOrItsFinishReason(t *testing.T) {
	engine := engineFor(t, queryRequired)
	for _, way := range [][2]string{{"", `"stop"`}, {"", `"tool_calls"`}, {"sql", "null"}, {"sql", `"stop"`}} {
		for size := 1; size < 30; size += 3 {
			for arguments, want := range map[string]string{
				`{"q":"{a}{b}","r":[{},{}]}`: "allow", `{"q":"DROP it"}`: "blocked_pattern", `{"q":"cut`: "invalid_arguments", "": "invalid_arguments",
			} {
				got := answered(streamRequest, typeSSE, looseChat(arguments, size, way[0], way[1])).cutEveryWay(t, engine, want)
				if want != "allow" && strings.Contains(got.body, `"function"`) {
					t.Errorf("released %q", got.body)
				}
			}
		}
	}
}

func TestARepeatedNameIsJudgedDoubledWhereThatIsOffered(t *testing.T) {
	engine := engineFor(t, queryRequired)
	stream := sse(chatPiece(0, "0", "a", "sql", `{"q"`), chatPiece(0, "0", "", "sql", `:1}`), chatEnd(0))
	for offered, want := range map[string]string{"sqlsql": "undeclared_tool", "sqlsqlsql": "allow", "docsdocs": "allow"} {
		request := fmt.Sprintf(`{"stream":true,"tools":[{"name":"sql"},{"name":%q}]}`, offered)
		answered(request, typeSSE, stream).cutEveryWay(t, engine, want)
	}
}

func TestACallIsNamedAfterItsMCPNamespace(t *testing.T) {
	const item = `{"type":"function_call","id":"i","namespace":"mcp__files","name":"write_file","arguments":"{}"}`
	streamed := sse(itemEvent("added", item), itemEvent("done", item))
	for settings, want := range map[string]string{
		"allow_undeclared: true, denied_tools: ['mcp__*']":   "denied_tool",
		"allow_undeclared: true, denied_tools: [write_file]": "denied_tool",
		"declared_tools: [write_file]":                       "undeclared_tool",
		"declared_tools: [mcp__files__write_file]":           "allow",
	} {
		engine := engineFor(t, "policy: {tool-validation: {enforce_at: proposal, "+settings+"}}")
		answered(streamRequest, typeSSE, streamed).cutEveryWay(t, engine, want)
		answered(streamRequest, typeJSON, `{"output":[`+item+`]}`).cutEveryWay(t, engine, want)
	}
}

func TestAnExplanationIsSetApartFromEarlierText(t *testing.T) {
	const (
		drop    = `{"q":"DROP"}`
		text    = `{"type":"text","text":"Pushing."}`
		message = `{"type":"message","content":[{"type":"output_text","text":"Pushing."}]}`
		step    = `{"type":"function_call","name":"sql","arguments":` + drop + `}`
	)
	call := strings.Replace(itemEvent("done", functionItem(drop)), `"output_index":0`, `"output_index":1`, 1)
	engine := engineFor(t, "pack: {on_blocked_proposal: explain}"+queryRequired)
	for name, way := range map[string][2]string{
		"Anthropic":           {typeSSE, named(openedMessage, openedText, blockStop(0), blockStart(1, "sql", drop), blockStop(1))},
		"Anthropic, whole":    {typeJSON, `{"content":[` + text + `,{"type":"tool_use","name":"sql","input":` + drop + `}]}`},
		"Responses":           {typeSSE, sse(itemEvent("done", message), call)},
		"Responses, whole":    {typeJSON, `{"output":[` + message + `,` + functionItem(drop) + `]}`},
		"Interactions":        {typeSSE, sse(`{"event_type":"step.delta","delta":`+text+`}`, `{"event_type":"step.start","index":1,"step":`+step+`}`)},
		"Interactions, whole": {typeJSON, `{"steps":[{"type":"model_output","content":[` + text + `]},` + step + `]}`},
	} {
		got := answered(streamRequest, way[0], way[1]).cutEveryWay(t, engine, "blocked_pattern")
		if !strings.Contains(got.body, `"\n\nBlocked by toolgate`) {
			t.Errorf("%s: got %s", name, got.body)
		}
	}
}

func TestSeveralReadingsOfACallGiveItsReasonOnce(t *testing.T) {
	const patch = `{"type":"custom_tool_call","id":"i","name":"sql","input":"DROP"}`
	engine := engineFor(t, `pack: {on_blocked_proposal: explain}
policy: {tool-validation: {declared_tools: [sql]}, tool-security: {rules: [{pattern: DROP, message: Keep the table}]}}`)
	for _, stream := range []string{
		responsesCall(`{"q": "DROP"}`, `{"q":"DROP"}`, `{"q":"DROP"}`, `{"q":"DROP"}`),
		sse(itemEvent("added", patch), itemText("custom_tool_call_input.delta", "delta", "DROP"), itemEvent("done", patch)),
	} {
		got := answered(streamRequest, typeSSE, stream).cutEveryWay(t, engine, "blocked_pattern")
		for line := range strings.Lines(got.body) {
			if strings.Contains(line, "Blocked by") && strings.Count(line, "Keep the table") != 1 {
				t.Errorf("got %s", line)
			}
		}
	}
}
