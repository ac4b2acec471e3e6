package policy_test

import (
	"fmt"
	"strings"
	"testing"
)

// named gives each of Anthropic's events its type as its SSE name.
func named(events ...string) (stream string) {
	for _, event := range events {
		stream += "event: " + strings.Split(event, `"`)[3] + "\n" + sse(event)
	}
	return stream
}

func TestPiecesThatClientsWouldSkipOrMisplaceAreRefused(t *testing.T) {
	head := `{"q":"DR`
	tail := `OP it"}`
	whole := `{"q":"DROP it"}`
	around := func(middle string) string {
		return named(blockStart(0, "sql", "{}"), blockPiece(0, head)) + middle + named(blockPiece(0, tail), blockStop(0))
	}
	chunk := func(object, name, piece string) string {
		return fmt.Sprintf(`{"object":%q,`, object) + chatPiece(0, "0", "", name, piece)[1:]
	}
	const (
		kind   = "chat.completion.chunk"
		opened = `{"type":"message_start","message":{"content":[{"type":"tool_use","name":"sql","input":{"q":"a"}}]}}`
		hosted = `{"type":"content_block_start","index":0,"content_block":{"type":"server_tool_use"}}`
		text   = `{"type":"content_block_start","index":0,"content_block":{"type":"text"}}`
	)
	converse := converseCall(head, "x")
	converse[6] = "metadata"
	for name, stream := range map[string]string{
		"under ping":    around("event: ping\n" + sse(blockPiece(0, "x"))),
		"under no name": around(sse(blockPiece(0, "x"))),
		"a skipped start": "event: ping\n" + sse(text) +
			named(blockStart(1, "docs", "{}"), blockStart(2, "sql", "{}"), blockPiece(1, whole)),
		"another object":   sse(chunk(kind, "sql", head), chunk("", "", "x"), chunk(kind, "", tail)),
		"a skipped name":   sse(chunk(kind, "s", ""), chunk("", "x", ""), chunk(kind, "ql", whole)),
		"another frame":    awsFrames(nil, append(converse[:8:8], converseCall(head, tail)[6:]...)...),
		"swapped blocks":   named(blockStart(1, "sql", "{}"), blockStart(0, "docs", "{}"), blockPiece(0, whole)),
		"an opening block": named(opened, hosted, blockPiece(0, whole)),
		"a given input":    named(blockStart(0, "sql", `{"q":"a"}`), blockStop(0), blockStart(0, "docs", "{}"), blockPiece(0, whole)),
		"a second message": named(text, `{"type":"message_start"}`, blockStart(1, "sql", "{}"), blockStart(0, "docs", "{}"), blockPiece(0, whole)),
		"another delta type": sse(itemEvent("added", functionItem("")), itemText("function_call_arguments.delta", "delta", head),
			itemText("custom_tool_call_input.delta", "delta", "x"), itemText("function_call_arguments.delta", "delta", tail)),
		"another item type": sse(itemEvent("added", functionItem("")), itemText("function_call_arguments.done", "arguments", whole),
			itemEvent("done", `{"type":"custom_tool_call","id":"i","name":"sql","input":"x"}`)),
	} {
		t.Run(name, func(t *testing.T) {
			got := answered(streamRequest, "", stream).cutEveryWay(t, engineFor(t, noDropping), "unreadable_response")
			if strings.Contains(got.body, "OP it") {
				t.Errorf("released %q", got.body)
			}
		})
	}
	answered(streamRequest, typeSSE, around("event: ping\n"+sse(`{"type":"ping"}`))).cutEveryWay(t, engineFor(t, noDropping), "blocked_pattern")
}

func TestPlainerReadingsAreJudgedToo(t *testing.T) {
	member := `{"type":"tool_use","name":"shell","toolset_name":"browser","input":{}}`
	for body, want := range map[string]string{
		`{"content":[` + member + `]}`:                                  "denied_tool",
		`{"type":"content_block_start","content_block":` + member + `}`: "denied_tool",
		`{"tool_calls":[{"name":"shell","parameters":null}]}`:           "denied_tool",
		`{"tool_calls":[{"name":"shell"}]}`:                             "denied_tool",

		geminiCall(`{"name":"sql","args":{"q":"DROP it"},"partialArgs":[{"jsonPath":"$.q","stringValue":"x"}]}`): "blocked_pattern",
	} {
		t.Run(body, func(t *testing.T) {
			answered(streamRequest, typeSSE, sse(body)).cutEveryWay(t, engineFor(t, noDropping), want)
		})
	}
	offered := answered(`{"tools":[{"type":"browser_toolset_20260801"}]}`, typeJSON, `{"content":[`+member+`]}`)
	offered.cutEveryWay(t, engineFor(t, "policy: {tool-validation: {declared_tools: ['builtin:browser_toolset']}}"), "allow")
	offered.cutEveryWay(t, engineFor(t, noDropping), "denied_tool")
}

func TestAStreamResumedInMidCallIsJudgedAtTheItemsEnd(t *testing.T) {
	engine := engineFor(t, noDropping)
	rest := itemText("function_call_arguments.delta", "delta", ` it"}`)
	for verb, want := range map[string]string{"READ": "allow", "DROP": "blocked_pattern"} {
		whole := `{"q":"` + verb + ` it"}`
		end := sse(itemText("function_call_arguments.done", "arguments", whole), itemEvent("done", functionItem(whole)))
		for _, stream := range []string{sse(rest) + end, end} {
			if got := answered("", typeSSE, stream).cutEveryWay(t, engine, want); want != "allow" && strings.Contains(got.body, ` it\"}`) {
				t.Errorf("released %q", got.body)
			}
		}
	}
	answered("", typeSSE, sse(rest)).cutEveryWay(t, engine, "undeclared_tool")
	answered("", typeSSE, sse(rest, itemEvent("done", functionItem(`{"q":"other"}`)))).cutEveryWay(t, engine, "invalid_arguments")
	answered("", typeSSE, sse(`{"type":"response.created"}`, rest)).cutEveryWay(t, engine, "unreadable_response")
}

func TestCutOffArgumentsGetOneFindingWithNoRulesMessage(t *testing.T) {
	engine := engineFor(t, `policy: {tool-security: {rules: [
  {fields: [path], pattern: a, message: Unrelated}, {fields: [path], pattern: b, message: Unrelated too}]}}`)
	got := answered(streamRequest, typeSSE, sse(blockStart(0, "write", "{}"), blockPiece(0, `{"path":"c`), blockStop(0)))
	findings := got.cutEveryWay(t, engine, "invalid_arguments").decision.Findings
	if len(findings) != 1 || !strings.Contains(findings[0].Message, "cut off") || strings.Contains(findings[0].Message, "Unrelated") {
		t.Errorf("got %+v", findings)
	}
}

func cohereStep(kind, index, name, piece string) string {
	return fmt.Sprintf(`{"type":"tool-call-%s","index":%s,"delta":{"message":{"tool_calls":{"function":{"name":%q,"arguments":%q}}}}}`, kind, index, name, piece)
}

func under(id, chunk string) string { return `{"id":"` + id + `",` + chunk[1:] }

func TestTheWordDataIsOrdinaryOutsideCoheresCalls(t *testing.T) {
	noSpace := func(event string) string { return "data:" + event + "\n\n" }
	for _, stream := range []string{
		": metadata: {\"num_tool_calls\":0}\n\n" + sse(`{"choices":[{"delta":{"content":"a"}}]}`),
		sse(`{"candidates":[]}`) + `{"error":{"message":"inline_data: not with a function_call"}}` + "\n",
		noSpace(`{"type":"tool-plan-delta","delta":{"message":{"tool_plan":"data: {"}}}`) + noSpace(cohereStep("start", "0", "sql", "{}")),
	} {
		answered(streamRequest, typeSSE, stream).cutEveryWay(t, engineFor(t, noDropping), "allow")
	}
}

// In each of these, the vendor's SDK would not take the "x".
func TestAPieceThatOneVendorsSDKDropsIsRefused(t *testing.T) {
	head := `{"q":"DR`
	tail := `OP it"}`
	cohere := func(middle string) string {
		return sse(cohereStep("start", "0", "sql", head)) + middle + sse(cohereStep("delta", "0", "", tail))
	}
	converse := func(name, data string) string {
		return awsFrames(nil, "contentBlockStart", `{"contentBlockIndex":0,"start":{"toolUse":{"name":"sql"}}}`, name, data)
	}
	const piece = `"delta":{"toolUse":{"input":"x"}}}`
	for name, stream := range map[string]string{
		"Cohere, index -1":       cohere(sse(cohereStep("delta", "-1", "", "x"))),
		"Cohere, in an end":      cohere(sse(cohereStep("end", "1", "", "x"))),
		"Cohere, no space":       cohere("data:" + cohereStep("delta", "0", "", "x") + "\n\n"),
		"Cohere, in a comment":   cohere(": " + sse(cohereStep("delta", "0", "", "x"))),
		"Converse, index -1":     converse("contentBlockDelta", `{"contentBlockIndex":-1,`+piece),
		"Converse, another name": converse("ContentBlockDelta", `{"contentBlockIndex":0,`+piece),
		"Converse, no name":      converse("", `{"contentBlockIndex":0,`+piece),
		"Converse, beside text":  converse("contentBlockDelta", `{"contentBlockIndex":0,"delta":{"text":"a","toolUse":{"input":"x"}}}`),
		"Converse, in a start":   converse("contentBlockStart", `{"contentBlockIndex":1,"start":{"toolUse":{"name":"sql","input":{"q":"x"}}}}`),
		"Anthropic, no type":     named(blockStart(0, "sql", "{}"), `{"type":"content_block_delta","index":0,"delta":{"partial_json":"x"}}`),
		"Anthropic, stop at -1":  named(blockStart(0, "sql", "{}"), blockStop(-1)),
		"Chat, no blank line":    sse(chatPiece(0, "0", "a", "sql", "")) + "data: " + chatPiece(0, "0", "", "", "x") + "\n",
		"Chat, a skipped id":     ": a\n" + `{"id":"z","choices":[]}` + "\n\n" + sse(under("c", chatPiece(0, "0", "a", "sql", head)), under("", chatPiece(0, "0", "", "", "x")), under("c", chatPiece(0, "0", "", "", tail))),
		"Chat, an object":        sse(chatPiece(0, "0", "a", "sql", ""), `{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":{"q":"x"}}}]}}]}`),
		"Chat, nested":           sse(chatPiece(0, "0", "a", "sql", ""), `{"choices":[[{"delta":{"tool_calls":[{"function":{"arguments":"x"}}]}}]]}`),
		"Chat, 0 and then -1":    sse(chatPiece(0, "0", "a", "sql", "{}"), chatPiece(0, "-1", "b", "docs", "x")),
	} {
		t.Run(name, func(t *testing.T) {
			answered(streamRequest, "", stream).cutEveryWay(t, engineFor(t, noDropping), "unreadable_response")
		})
	}
	neverSpaced := strings.ReplaceAll(sse(cohereStep("start", "0", "sql", ""), cohereStep("delta", "0", "", "{}")), "data: ", "data:")
	answered(streamRequest, typeSSE, ": metadata: {}\n"+neverSpaced).cutEveryWay(t, engineFor(t, noDropping), "allow")
}

func TestArgumentsThatAnthropicsSDKsWouldLoseAreJudgedAsNone(t *testing.T) {
	engine := engineFor(t, `policy: {tool-validation: {declared_tools: [sql], schemas: {sql: {required: [q]}}}, argument-validation: {}}`)
	call := func(opening string) string {
		return named(blockStart(0, "sql", opening), blockPiece(0, `{"q":"a"}`), blockStop(0))
	}
	for stream, want := range map[string]string{call("{}"): "allow", call("null"): "allow", call("{ }"): "invalid_arguments", call("{}") + call("{}"): "invalid_arguments"} {
		answered(`{"stream":true,"tools":[{"name":"sql"}]}`, typeSSE, stream).cutEveryWay(t, engine, want)
	}
}

func TestNamesThatRunTogetherAreJudgedWhereAClientWouldActOnThem(t *testing.T) {
	engine := engineFor(t, `policy: {tool-validation: {enforce_at: proposal, declared_tools: [sql, docs]}}`)
	for name, row := range map[string]struct{ between, want string }{
		"more of the call": {chatPiece(0, "0", "", "", " "), "allow"},
		"an empty chunk":   {`{"choices":[{"delta":{}}]}`, "undeclared_tool"},
		"another call":     {chatPiece(0, "1", "c", "sql", "{}"), "undeclared_tool"},
		"index -1":         {chatPiece(0, "-1", "", "", " "), "undeclared_tool"},
		"a piece and text": {`{"choices":[{"delta":{"content":"a","tool_calls":[{"index":0,"function":{"arguments":" "}}]}}]}`, "undeclared_tool"},
	} {
		t.Run(name, func(t *testing.T) {
			stream := sse(chatPiece(0, "0", "a", "sql", "{}"), chatPiece(0, "0", "b", "docs", ""), row.between, chatPiece(0, "0", "", "", "{}"), chatEnd(0))
			answered(streamRequest, typeSSE, stream).cutEveryWay(t, engine, row.want)
		})
	}
	first := chatPiece(0, "0", "a", "sql", "{}")
	second := chatPiece(0, "0", "b", "docs", "")
	rest := chatPiece(0, "0", "", "", "{}")
	answered(streamRequest, typeSSE, sse(under("1", first), under("1", second), under("2", rest))).cutEveryWay(t, engine, "undeclared_tool")
	answered(streamRequest, typeSSE, sse(under("1", first), under("2", second), under("3", rest))).cutEveryWay(t, engine, "allow")
}
