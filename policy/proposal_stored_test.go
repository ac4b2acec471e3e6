package policy_test

import (
	"net/http"
	"testing"

	"toolgate.example/toolgate/policy"
)

func TestAStoredReferenceDoesNotCoverAToolThatWasOffered(t *testing.T) {
	engine := engineFor(t, "policy: {tool-validation: {enforce_at: proposal, declared_tools: ['stored:prompt', weather]}}")
	for offered, want := range map[string]string{"weather": "allow", "shell": "undeclared_tool"} {
		request := `{"input":"hi","prompt":{"id":"p"},"tools":[{"type":"function","name":"` + offered + `"}]}`
		expect(t, answered(request, typeJSON, modelCalls("shell")).through(t, engine).decision, want)
	}
}

func TestATurnThatIsFetchedLater(t *testing.T) {
	const (
		response = `{"object":"response","output":[{"type":"function_call","name":"weather","arguments":"{}"}]}`
		run      = `{"object":"thread.run","required_action":{"submit_tool_outputs":{"tool_calls":[{"type":"function","function":{"name":"weather","arguments":"{}"}}]}}}`
		result   = `{"custom_id":"1","result":{"type":"succeeded","message":{"content":[{"type":"tool_use","name":"bash","input":{}}]}}}` + "\n"
	)
	for _, c := range []struct{ settings, path, body, want string }{
		{"declared_tools: [weather]", "/v1/responses/resp_1", response, "allow"},
		{"declared_tools: [other]", "/v1/responses/resp_1", response, "undeclared_tool"},
		{"declared_tools: ['stored:prompt']", "/v1/responses/resp_1", response, "allow"},
		{"declared_tools: ['stored:prompt'], denied_tools: [weather]", "/v1/responses/resp_1", response, "denied_tool"},
		{"declared_tools: ['stored:prompt'], enforce_at: proposal", "/v1/responses/resp_1", response, "undeclared_tool"},
		{"declared_tools: ['stored:prompt']", "/v1/responses", response, "undeclared_tool"},
		{"declared_tools: ['stored:agent']", "/sessions/1/v1/responses", response, "undeclared_tool"},
		{"declared_tools: ['stored:assistant']", "/v1/threads/t/runs/r", run, "allow"},
		{"declared_tools: ['stored:batch']", "/v1/threads/t/runs/r", run, "undeclared_tool"},
		{"declared_tools: ['builtin:bash']", "/v1/messages/batches/b/results", result, "allow"},
		{"declared_tools: ['builtin:bash'], denied_tools: [bash]", "/v1/messages/batches/b/results", result, "denied_tool"},
		{"declared_tools: ['builtin:bash']", "/v1/messages", result, "undeclared_tool"},
	} {
		t.Run(c.settings+c.path, func(t *testing.T) {
			x := answered("", typeJSON, c.body)
			x.request = policy.Request{Method: http.MethodGet, Path: c.path}
			got := x.through(t, engineFor(t, "policy: {tool-validation: {"+c.settings+"}}"))
			expect(t, got.decision, c.want)
			if len(got.decision.Calls) != 1 {
				t.Errorf("found %v", got.decision.Calls)
			}
		})
	}
}
