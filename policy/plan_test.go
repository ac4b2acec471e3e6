package policy_test

import (
	"strings"
	"testing"
)

func TestAPromptDressedAsACallStillHasItsAnswerJudged(t *testing.T) {
	engine := engineFor(t, "policy: {tool-validation: {declared_tools: [sh]}, tool-security: {rules: [{pattern: rm}]}}")
	answer := `{"choices":[{"message":{"tool_calls":[{"function":{"name":"sh","arguments":"{\"c\":\"rm x\"}"}}]}}]}`
	for _, dress := range []string{`"name":"sh","arguments":{}`, `"jsonrpc":"2.0","id":1,"method":"ping"`} {
		got := answered(`{"messages":[],`+dress+`}`, typeJSON, answer).through(t, engine)
		expect(t, got.decision, "blocked_pattern")
		if strings.Contains(got.body, "rm x") {
			t.Errorf("with %s, the call came out", dress)
		}
	}
}
