package policy_test

import (
	"net/http"
	"testing"
)

const (
	bashOffer = `{"messages":[],"tools":[{"type":"bash_20250124","name":"bash"}]}`
	bashUse   = `{"type":"tool_use","id":"t","name":"bash","input":{"command":"rm"}}`
	bashCall  = `{"type":"message","content":[` + bashUse + `]}`
)

func forbidsRemoval(name string) string {
	return "policy: {tool-security: {rules: [{tools: ['" + name + "'], pattern: rm}]}}"
}

func TestACallToAVendorsToolHasTheNamesOfItsOffer(t *testing.T) {
	const (
		editorOffer   = `{"messages":[],"tools":[{"type":"text_editor_20250728","name":"str_replace_based_edit_tool"}]}`
		editorCall    = `{"type":"message","content":[{"type":"tool_use","name":"str_replace_based_edit_tool","input":{"command":"rm"}}]}`
		shellOffer    = `{"input":"x","tools":[{"type":"local_shell"}]}`
		shellCall     = `{"output":[{"type":"local_shell_call","call_id":"c","action":{"command":["rm"]}}]}`
		computerOffer = `{"input":"x","tools":[{"type":"computer_use_preview"}]}`
		computerCall  = `{"output":[{"type":"computer_call","call_id":"c","action":{"text":"rm"}}]}`
		bashStream    = "event: content_block_start\n" +
			`data: {"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"t","name":"bash","input":{}}}` +
			"\n\nevent: content_block_delta\n" +
			`data: {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{\"command\":\"rm\"}"}}` +
			"\n\nevent: content_block_stop\n" + `data: {"type":"content_block_stop","index":0}` + "\n\n"
	)
	for _, c := range []struct{ name, offer, media, answer, want string }{
		{"bash_20250124", bashOffer, typeJSON, bashCall, "blocked_pattern"},
		{"bash_20250124", bashOffer, "text/event-stream", bashStream, "blocked_pattern"},
		{"builtin:bash_2025*", bashOffer, typeJSON, bashCall, "blocked_pattern"},
		{"bash_20241022", bashOffer, typeJSON, bashCall, "allow"},
		{"text_editor", editorOffer, typeJSON, editorCall, "blocked_pattern"},
		{"local_shell", shellOffer, typeJSON, shellCall, "blocked_pattern"},
		{"local_shell", `{"input":"x"}`, typeJSON, shellCall, "blocked_pattern"},
		{"computer_use_preview", computerOffer, typeJSON, computerCall, "blocked_pattern"},
	} {
		t.Run(c.name, func(t *testing.T) {
			expect(t, answered(c.offer, c.media, c.answer).through(t, engineFor(t, forbidsRemoval(c.name))).decision, c.want)
		})
	}
}

func TestADenialByTypeCanWaitForTheCall(t *testing.T) {
	engine := engineFor(t, "policy: {tool-validation: {allow_undeclared: true, enforce_at: proposal, denied_tools: ['bash_2025*']}}")
	expect(t, answered(bashOffer, typeJSON, `{"type":"message","content":[]}`).through(t, engine).decision, "allow")
	expect(t, answered(bashOffer, typeJSON, bashCall).through(t, engine).decision, "denied_tool")
}

func TestARuleForAnyVersionAppliesToATurnWhoseOfferIsNotSeen(t *testing.T) {
	const sessionEvents = `{"data":[{"type":"agent.tool_use","id":"e","name":"bash","input":{"command":"rm"}}]}`
	for _, c := range []struct{ name, path, answer string }{
		{"bash_20250124", "/v1/messages/batches/b/results", bashCall},
		{"builtin:bash", "/v1/messages/batches/b/results", bashCall},
		{"agent_toolset_20260401", "/v1/sessions/s/events", sessionEvents},
	} {
		t.Run(c.name, func(t *testing.T) {
			x := answered("", typeJSON, c.answer)
			x.request.Method = http.MethodGet
			x.request.Path = c.path
			expect(t, x.through(t, engineFor(t, forbidsRemoval(c.name))).decision, "blocked_pattern")
		})
	}
}

func TestARuleOnTheArgumentsOfAHostedTypeIsAnError(t *testing.T) {
	for _, name := range []string{"web_search_20250305", "web_search_preview", "code_execution_20250825"} {
		expectLoadError(t, forbidsRemoval(name), "the vendor runs "+name)
	}
	for _, name := range []string{"web_search", "report_20250305"} {
		if found := problems(t, forbidsRemoval(name)); found != "" {
			t.Errorf("%s: %s", name, found)
		}
	}
}

func denyingOnly(name string) string {
	return "policy: {tool-validation: {allow_undeclared: true, denied_tools: ['" + name + "']}}"
}

func TestADenialKnowsEachSpellingThatAVendorAccepts(t *testing.T) {
	for name, request := range map[string]string{
		"googleSearch":       `{"contents":[],"tools":[{"google_search":{}}]}`,
		"web_search_options": `{"messages":[],"web_search_options":{}}`,
		"connector_gmail":    `{"input":"x","tools":[{"type":"mcp","server_label":"mail","connector_id":"connector_gmail"}]}`,
		"$web_search":        `{"messages":[],"tools":[{"type":"builtin_function","function":{"name":"$web_search"}}]}`,
	} {
		t.Run(name, func(t *testing.T) { expect(t, post(engineFor(t, denyingOnly(name)), request), "denied_tool") })
	}
}

func TestADenialThatMissesItsToolsIsAnError(t *testing.T) {
	for name, cure := range map[string]string{
		"https://a.test/*":    `"mcp:https://a.test/*"`,
		"mcp:a.test/*":        `"mcp:https://a.test/*"`,
		"builtin: web_search": `"builtin:web_search"`,
		"Builtin:web_search":  `"builtin:web_search"`,
		"mcp: https://a.test": `"mcp:https://a.test"`,
	} {
		expectLoadError(t, denyingOnly(name), cure)
	}
	expectLoadError(t, "policy: {tool-validation: {declared_tools: [delete_file], denied_tools: ['delete.*']}}", `write "delete*"`)
	dotted := engineFor(t, "policy: {tool-validation: {declared_tools: ['*'], denied_tools: ['github.*']}}")
	expect(t, post(dotted, mcpCall("github.search", "{}")), "denied_tool")
}

func TestTheStepsOfAHostedSearchPassOnlyWhereItWasOffered(t *testing.T) {
	const step = `{"output":[{"type":"custom_tool_call","call_id":"xs_1","name":"x_keyword_search","input":"{}"}]}`
	engine := engineFor(t, "policy: {tool-validation: {declared_tools: ['builtin:x_search']}}")
	expect(t, answered(`{"input":"x","tools":[{"type":"x_search"}]}`, typeJSON, step).through(t, engine).decision, "allow")
	expect(t, answered(`{"input":"x"}`, typeJSON, step).through(t, engine).decision, "undeclared_tool")
}

func TestTheActionsOfComputerUsePassUnderItsName(t *testing.T) {
	const request = `{"contents":[],"tools":[{"computerUse":{}}]}`
	engine := engineFor(t, "policy: {tool-validation: {declared_tools: ['builtin:computer_use']}}")
	for action, want := range map[string]string{"click_at": "allow", "hotkey": "allow", "run_shell": "undeclared_tool"} {
		answer := `{"candidates":[{"content":{"parts":[{"functionCall":{"name":"` + action + `","args":{}}}]}}]}`
		expect(t, answered(request, typeJSON, answer).through(t, engine).decision, want)
	}
}

func TestTheCallsInAnAnswerOfOCIAreJudged(t *testing.T) {
	const request = `{"chatRequest":{"apiFormat":"GENERIC","messages":[],"tools":[{"type":"FUNCTION","name":"run"}]}}`
	for _, response := range []string{
		`{"choices":[{"message":{"toolCalls":[{"type":"FUNCTION","id":"1","name":"run","arguments":"{\"c\":\"rm\"}"}]}}]}`,
		`{"text":"","toolCalls":[{"name":"run","parameters":{"c":"rm"}}]}`,
		`{"message":{"toolCalls":[{"type":"FUNCTION","function":{"name":"run","arguments":"{\"c\":\"rm\"}"}}]}}`,
	} {
		for pack, want := range map[string]string{
			forbidsRemoval("run"):                                "blocked_pattern",
			"policy: {tool-validation: {declared_tools: [run]}}": "allow",
		} {
			x := answered(request, typeJSON, `{"chatResponse":`+response+`}`)
			expect(t, x.through(t, engineFor(t, pack)).decision, want)
		}
	}
}
