package policy_test

import (
	"net/http"
	"testing"

	"toolgate.example/toolgate/policy"
)

func TestAKeepAliveNeedsNoBlankLine(t *testing.T) {
	engine := engineFor(t, sentMustBeTrue)
	listen := policy.Request{Path: "/mcp", Body: []byte(`{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen"}`)}
	response := engine.Resume(engine.Check(t.Context(), listen).Ticket)
	head := policy.Head{Status: http.StatusOK, Header: http.Header{"Content-Type": {typeSSE}}, HasBody: true}
	if reading, _ := response.Headers(t.Context(), head); reading != policy.ReadStream {
		t.Fatalf("the reading is %v", reading)
	}
	for _, chunk := range []string{":\r\n", ": ping\n", sse(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`), ":\r\n"} {
		got := string(response.Feed(t.Context(), []byte(chunk), false).Body)
		if _, holding := response.Deadline(); got != chunk || holding {
			t.Errorf("%q: released %q, holding: %v", chunk, got, holding)
		}
	}
}

func TestACallThatWaitsForASignInMayRunAgain(t *testing.T) {
	const signIn = `{"jsonrpc":"2.0","id":1,"error":{"code":-32042,"message":"Sign in.","data":{"elicitations":[]}}}`
	for setting, want := range map[string]string{"": "allow", `, not_run_when: "result.code == -32042"`: "allow"} {
		a := agentFor(t, overMCP, "policy: {idempotency: {tools: {send: {key: key"+setting+"}}}}")
		a.end(a.call(hello, "allow"), http.StatusOK, signIn, "")
		a.call(hello, want)
	}
}
