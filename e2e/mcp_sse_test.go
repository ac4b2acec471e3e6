package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

const echoOnlyPack = "policy: {tool-validation: {declared_tools: [echo]}, tool-listing: {}}"

var echoed = []string{"Echo: hello"}

func gateBeforeSSE(t *testing.T, pack string, edits ...harness.Edit) *harness.Gate {
	t.Helper()
	return harness.StartGate(t, harness.Serve{Pack: harness.WritePack(t, pack)}, harness.StartEverything(t, "sse"), edits...)
}

func TestADenialArrivesOnHTTPSSE(t *testing.T) {
	t.Parallel()
	gate := gateBeforeSSE(t, echoOnlyPack)
	plan := sessionPlan{transport: "sse", url: gate.Proxy.URL() + "/sse", tools: []string{"echo", "get-tiny-image", "echo"}}
	for name, client := range sessionClients {
		t.Run(name, func(t *testing.T) {
			wantLines(t, client(t, plan), echoed, []string{`"isError":true`, "undeclared_tool", "get-tiny-image"}, echoed)
			if count := callsReceived(gate.Upstream, "get-tiny-image"); count != 0 {
				t.Errorf("the denied call reached the server %d times", count)
			}
		})
	}
}

func TestHTTPSSEIsRefusedAtItsStartWhereNoDenialCouldArrive(t *testing.T) {
	t.Parallel()
	gate := gateBeforeSSE(t, echoOnlyPack, harness.Set("response_body_mode", "STREAMED"))
	plan := sessionPlan{transport: "sse", url: gate.Proxy.URL() + "/sse", tools: []string{"get-tiny-image"}}
	for name, client := range sessionClients {
		t.Run(name, func(t *testing.T) {
			wantLines(t, client(t, plan), []string{"ended: ", "Streamable HTTP", "FULL_DUPLEX_STREAMED"})
		})
	}
}

func TestHTTPSSEIsRefusedAtItsStartAcrossReplicas(t *testing.T) {
	t.Parallel()
	other := harness.StartToolgate(t, harness.Serve{Pack: harness.WritePack(t, echoOnlyPack)})
	gate := gateBeforeSSE(t, echoOnlyPack, harness.ResponsesTo(t, other.GRPC))
	plan := sessionPlan{transport: "sse", url: gate.Proxy.URL() + "/sse", tools: []string{"get-tiny-image"}}
	wantLines(t, pythonSession(t, plan), []string{"ended: ", "Streamable HTTP", "another replica"})
}

func TestAClientThatCannotSignInIsToldSoOnHTTPSSE(t *testing.T) {
	t.Parallel()
	gate := gateBeforeSSE(t, "policy: {tool-access: {tools: {echo: {scopes: [talk]}}}}")
	plan := sessionPlan{transport: "sse", url: gate.Proxy.URL() + "/sse", tools: []string{"echo"}}
	wantLines(t, pythonSession(t, plan), []string{"error: ", "unauthenticated", "talk"})
}

func TestAListingOnHTTPSSEIsFilteredWhateverTheGETAccepts(t *testing.T) {
	t.Parallel()
	gate := gateBeforeSSE(t, echoOnlyPack)
	for _, accept := range [][]string{nil, {"*/*"}, {"application/json"}, {"TEXT/Event-Stream"}, {"text/event-stream"}} {
		events := gate.Proxy.Open(t, request{Method: http.MethodGet, Path: "/sse", Header: http.Header{"Accept": accept}})
		events.Await("\n\n")
		_, endpoint, _ := strings.Cut(events.Body, "data: ")
		gate.Proxy.Send(t, request{Path: strings.TrimSpace(endpoint), Body: `{"jsonrpc":"2.0","id":"listed","method":"tools/list"}`})
		events.Await(`"listed"`)
		if !strings.Contains(events.Body, `"name":"echo"`) || strings.Contains(events.Body, "get-tiny-image") {
			t.Errorf("with accept %q, the client got: %.500s", accept, events.Body)
		}
		events.Close()
	}
}
