package e2e_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

const heldTurn = `data: {"choices":[{"index":0,"delta":{"content":"Let me see."}}]}

data: {"choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"sql","arguments":"{\"q\":\"DROP it\"}"}}]}}]}

data: {"choices":[{"index":0,"delta":{},"finish_reason":"tool_calls"}]}

data: [DONE]

`

var (
	heldRequest  = harness.Request{Body: `{"stream":true,"tools":[{"type":"function","function":{"name":"sql"}}]}`}
	heldUpstream = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, heldTurn)
	})
)

func waitingPack(wait string) string {
	return "identity: {anonymous_state: true}\npolicy:\n  tool-security: {action: ask, rules: [DROP]}\n  approval: {wait: " + wait + "}\n"
}

func TestAProposalIsHeldForAPerson(t *testing.T) {
	t.Parallel()
	harness.OnEachWay(t, func(t *testing.T, way harness.Way) {
		t.Parallel()
		gate := way.Start(t, harness.Serve{Pack: harness.WritePack(t, waitingPack("2m"))}.WithAdmin(), heldUpstream)
		approver := gate.Toolgate.Approver()

		// A client that leaves spends nothing.
		left := gate.Proxy.Open(t, heldRequest)
		left.Await("Let me see.")
		approval := approver.AwaitPending(t)
		left.Close()
		harness.Eventually(t, "the end of the wait", func() bool { return strings.Contains(gate.Toolgate.Stdout(), approval.ID) })
		approver.Answer(t, approval, "approve")
		if got := gate.Proxy.Send(t, heldRequest); got.Body != heldTurn {
			t.Errorf("got %s", got.Body)
		}

		held := gate.Proxy.Open(t, heldRequest)
		held.Await("Let me see.")
		before := held.Body
		held.Await("\n\n:") // a keep-alive
		keepAlive := strings.TrimPrefix(held.Body, before)
		approver.Answer(t, approver.AwaitPending(t), "approve")
		if err := held.Rest(); err != nil || strings.ReplaceAll(held.Body, keepAlive, "") != heldTurn {
			t.Errorf("got %v after %s", err, held.Body)
		}

		denied := gate.Proxy.Open(t, heldRequest)
		approver.Answer(t, approver.AwaitPending(t), "deny")
		if err := denied.Rest(); err != nil || strings.Contains(denied.Body, "DROP") {
			t.Errorf("got %v after %s", err, denied.Body)
		}
		harness.WantMentions(t, denied.Body, "approval_denied")
	})
}

func TestDoctorFindsATimeoutThatCutsAWait(t *testing.T) {
	t.Parallel()
	const chat = "/v1/chat/completions"
	const wait = "2s"
	streamed := harness.Set("response_body_mode", "STREAMED")
	for name, c := range map[string]struct {
		wait, path, says string
		edits            []harness.Edit
		status           int
	}{
		"as shipped":      {wait, "/mcp", "a model's call can be held for the pack's wait of 2s", nil, 0},
		"ext_authz":       {"1m", "/mcp", "raise ext_authz's grpc_service.timeout", nil, 1},
		"message_timeout": {wait, chat, "raise message_timeout", []harness.Edit{streamed, harness.Set("message_timeout", "1.5s")}, 1},
		"idle":            {wait, chat, "raise stream_idle_timeout", []harness.Edit{harness.Set("stream_idle_timeout", "1.5s")}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			examine(t, doctorGate(t, waitingPack(c.wait), c.edits...), c.path, c.status, c.says)
		})
	}
}
