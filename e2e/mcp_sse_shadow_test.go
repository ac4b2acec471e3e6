package e2e_test

import (
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestRulesInShadowEndNoSessionOfHTTPSSE(t *testing.T) {
	t.Parallel()
	const pack = "policy: {tool-validation: {mode: shadow, declared_tools: []}}"
	gate := gateBeforeSSE(t, pack, harness.Set("response_body_mode", "STREAMED"))
	plan := sessionPlan{transport: "sse", url: gate.Proxy.URL() + "/sse", tools: []string{"echo"}}
	wantLines(t, pythonSession(t, plan), echoed)
}
