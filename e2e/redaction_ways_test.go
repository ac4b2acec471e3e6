package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestNoWayLetsAPromptsSecretLeave(t *testing.T) {
	t.Parallel()
	const key = "AKIA" + "Q7XK4M2PZR5TW3NB"
	const body = `{"model":"m", "messages":[{"role":"user","content":"caf\u00e9 ` + key + `\n"}]}`
	want := strings.Replace(body, key, "[redacted:aws-access-token:1]", 1)
	pack := harness.WritePack(t, "policy: {redaction: {}}")

	harness.OnEachWay(t, func(t *testing.T, way harness.Way) {
		gate := way.Start(t, harness.Serve{Pack: pack}, nil)
		for name, sent := range map[string]request{
			"plain":      {Body: body},
			"compressed": {Body: gzipText(body), Header: http.Header{"Content-Encoding": {"gzip"}}},
			"signed":     {Body: body, Header: http.Header{"Content-Digest": {"sha-256=:AA==:"}}},
		} {
			response := gate.Proxy.Send(t, sent)
			if way == harness.TwoFilters || name == "signed" {
				wantRefused(t, response, http.StatusForbidden, "sensitive_data")
				if received := gate.Upstream.Take(); len(received) > 0 || strings.Contains(response.Body, key) {
					t.Errorf("%s: the upstream got %v, and the client %s", name, received, response.Body)
				}
			} else if got := gate.WantAllowed(t, response); got.Body != want {
				t.Errorf("%s: the upstream got %s", name, got.Body)
			}
		}
	})
}
