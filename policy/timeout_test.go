package policy_test

import (
	"context"
	"testing"

	"toolgate.example/toolgate/policy"
)

func TestACheckThatIsGivenUpIsABlock(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	engine := engineFor(t, "policy: {tool-validation: {declared_tools: [a]}, tool-security: {rules: [{pattern: rm}]}}")
	for _, arguments := range []string{`{"c":"ls"}`, `{"c":"rm"}`} {
		expect(t, engine.Check(ctx, policy.Request{Body: []byte(mcpCall("a", arguments))}), "overloaded")
	}
}
