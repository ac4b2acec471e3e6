package policy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/testutil/corpus"
)

func modelCalls(name string) string {
	return fmt.Sprintf(`{"choices":[{"message":{"tool_calls":[{"type":"function","function":{"name":%q,"arguments":"{}"}}]}}]}`, name)
}

func TestAProposalsNameIsJudgedWhereverItIsSeen(t *testing.T) {
	const stored = `{"input":"hi","prompt":{"id":"p"}}`
	const continued = `{"input":"hi","previous_response_id":"r"}`
	for _, c := range []struct{ settings, request, called, want string }{
		{"declared_tools: [weather]", offer("weather"), "weather", "allow"},
		{"declared_tools: [weather]", offer("weather"), "shell", "undeclared_tool"},
		{"declared_tools: [weather]", `{"messages":[]}`, "shell", "undeclared_tool"},
		{"declared_tools: [weather]", continued, "weather", "allow"},
		{"declared_tools: [weather]", continued, "shell", "undeclared_tool"},
		{"declared_tools: [weather], mode: shadow", offer("weather"), "shell", "shadow undeclared_tool"},
		{"allow_undeclared: true, denied_tools: [shell]", offer("weather"), "shell", "denied_tool"},
		{"allow_undeclared: true, denied_tools: [{name: shell, mode: shadow}]", offer("weather"), "shell", "shadow denied_tool"},
		{"declared_tools: ['stored:prompt'], denied_tools: [shell]", stored, "weather", "allow"},
		{"declared_tools: ['stored:prompt'], denied_tools: [shell]", stored, "shell", "denied_tool"},
		{"declared_tools: ['stored:prompt', weather]", offer("weather"), "shell", "undeclared_tool"},
	} {
		t.Run(c.settings+" "+c.called, func(t *testing.T) {
			engine := engineFor(t, "policy: {tool-validation: {"+c.settings+"}}")
			got := answered(c.request, typeJSON, modelCalls(c.called)).through(t, engine)
			expect(t, got.decision, c.want)
			if arrived := got.body == modelCalls(c.called); arrived != got.decision.Allowed() {
				t.Errorf("the client got %s", got.body)
			}
		})
	}
}

func TestRecordedResponsesPassUnlessTheyCallWhatWasNotOffered(t *testing.T) {
	var refused []string
	for _, x := range corpus.Traffic(t) {
		sent := recorded(&x, 1)
		got := sent.through(t, corpusEngine(t, x.Tools()))
		if got.body == sent.body {
			continue
		}
		expect(t, got.decision, "undeclared_tool")
		refused = append(refused, strings.Join(got.decision.Details.UndeclaredTools, " "))
	}
	if !slices.Equal(refused, []string{"list_files", "list_files"}) {
		t.Errorf("refused %q", refused)
	}
}
