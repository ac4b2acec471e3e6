package e2e_test

import (
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestHTTPSSEIsRefusedAtItsStartWithASharedStore(t *testing.T) {
	t.Parallel()
	const pack = "{identity: {anonymous_state: true}, policy: {approval: {tools: {echo: {}}}}}"
	serve := harness.Serve{Pack: harness.WritePack(t, pack), Flags: []string{"--store", harness.StartValkey(t)}}
	gate := harness.StartGate(t, serve, harness.StartEverything(t, "sse"))
	plan := sessionPlan{transport: "sse", url: gate.Proxy.URL() + "/sse", tools: []string{"echo"}}
	wantLines(t, pythonSession(t, plan), []string{"ended: ", "Streamable HTTP", "another replica"})
}
