package e2e_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestAPackOfNamesStopsACallThatWasNeverOffered(t *testing.T) {
	t.Parallel()
	model := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, wholeCall(r.Header.Get("X-Call")))
	})
	pack := harness.WritePack(t, "policy: {tool-validation: {declared_tools: ["+declared+"]}}")
	gate := harness.StartGate(t, harness.Serve{Pack: pack}, model)

	response := gate.Proxy.Send(t, request{Body: offer(declared), Header: http.Header{"X-Call": {declared}}})
	wantBody(t, response, http.StatusOK, wholeCall(declared))

	response = gate.Proxy.Send(t, request{Body: offer(declared), Header: http.Header{"X-Call": {undeclared}}})
	if response.Status != http.StatusForbidden || !strings.Contains(response.Body, "undeclared_tool") {
		t.Errorf("got %d %s", response.Status, response.Body)
	}
}
