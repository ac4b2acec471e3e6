package e2e_test

import (
	"fmt"
	"net/http"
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

func TestADenialArrivesOnAStreamThatRulesOnlyWatch(t *testing.T) {
	t.Parallel()
	gate := gateBeforeSSE(t, "policy: {tool-validation: {declared_tools: [echo]}, tool-listing: {mode: shadow}}")
	plan := sessionPlan{transport: "sse", url: gate.Proxy.URL() + "/sse", tools: []string{"get-tiny-image", "echo"}}
	wantLines(t, pythonSession(t, plan), []string{`"isError":true`, "undeclared_tool"}, echoed)
}

func TestAListingRuleInShadowChangesNoByteOfHTTPSSE(t *testing.T) {
	t.Parallel()
	const events = "event: endpoint\ndata: /messages?sessionId=1\n\n" +
		`data: {"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"echo"},{"name":"other"}]}}` + "\n\n" +
		`data: {"jsonrpc":"2.0","id":2,"result":{"tools":[],"tools":[{"name":"other"}]}}` + "\n\n" +
		`data: {"tools":` + "\n\n"
	server := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, events)
	})
	pack := harness.WritePack(t, "policy: {tool-validation: {declared_tools: [echo]}, tool-listing: {mode: shadow}}")
	gate := harness.StartGate(t, harness.Serve{Pack: pack}, server)
	if got := gate.Proxy.Send(t, request{Method: http.MethodGet, Path: "/sse"}); got.Body != events {
		t.Errorf("got %s", got.Body)
	}
}
