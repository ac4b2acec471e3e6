package e2e_test

import (
	"net/http"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestNothingPassesWhileToolgateIsDown(t *testing.T) {
	t.Parallel()
	gate := weatherGate(t)
	outage := func() {
		t.Helper()
		for _, sent := range []request{
			plainOffer(declared),
			plainOffer(undeclared),
			{Method: http.MethodGet, Path: "/v1/models"},
			{Body: offer(undeclared), Header: http.Header{"X-Toolgate-Verdict": {"allow"}}},
		} {
			if response := gate.Proxy.Send(t, sent); response.Status != http.StatusServiceUnavailable {
				t.Errorf("want 503, got %+v", response)
			}
		}
		gate.WantNothingUpstream(t)

		gate.Toolgate.Restart()
		harness.Eventually(t, "Envoy to reach toolgate again", func() bool {
			return gate.Proxy.Send(t, plainOffer(undeclared)).Status == http.StatusForbidden
		})
		judges(t, gate, plainOffer)
	}

	judges(t, gate, plainOffer)
	if status := gate.Toolgate.Stop(); status != 0 {
		t.Errorf("toolgate exited with %d on SIGTERM, want 0", status)
	}
	outage()
	gate.Toolgate.Kill()
	outage()
}
