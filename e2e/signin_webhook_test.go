package e2e_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestAWebhookSurvivesAKillAndIsPostedByOneReplica(t *testing.T) {
	t.Parallel()
	const secretPath = "/services/a-secret-part"
	var isUp atomic.Bool
	var arrived sync.Map
	var repeats atomic.Int64
	chat := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if !isUp.Load() || r.URL.Path != secretPath {
			w.WriteHeader(http.StatusBadGateway)
		} else if _, isRepeat := arrived.LoadOrStore(string(body), true); isRepeat {
			repeats.Add(1)
		}
	}))
	defer chat.Close()
	issuer := harness.NewIssuer(t)
	pack := signInPack + "    webhook: {endpoint_ref: {env: HOOK_URL}, format: slack}\n"
	dir := harness.WriteFiles(t, map[string]string{"pack.yaml": pack, "keys.json": issuer.JWKS})
	store := filepath.Join(dir, "toolgate.db")
	start := func() office {
		serve := harness.Serve{Pack: filepath.Join(dir, "pack.yaml"), Flags: []string{"--http", "127.0.0.1:0", "--store", store}, Env: []string{"HOOK_URL=" + chat.URL + secretPath}}
		return office{Toolgate: harness.StartToolgate(t, serve), t: t, issuer: issuer}
	}
	metrics := func(o office) string {
		return harness.Client{Address: o.Address("http")}.Send(t, request{Method: http.MethodGet, Path: "/metrics"}).Body
	}

	first := start()
	callers := strings.Fields("a b c d e f g h")
	for _, caller := range callers {
		first.post(caller, "/v1/calls", `{"name":"send","arguments":{}}`)
	}
	first.Says("the approval webhook failed", len(callers))
	for _, line := range []string{"toolgate_approvals_pending 8", "toolgate_webhook_posts_waiting 8", "toolgate_effects_unknown 0"} {
		if got := metrics(first); !strings.Contains(got, line+"\n") || strings.Contains(got, "toolgate_webhook_failures_total 0") {
			t.Errorf("no %q, or no failure, in the metrics", line)
		}
	}
	first.Kill()
	for _, text := range []string{first.Stderr(), first.Stdout(), harness.ReadFile(t, store), harness.ReadFile(t, store+"-wal")} {
		if strings.Contains(text, secretPath) {
			t.Error("the webhook's address was logged or stored")
		}
	}

	isUp.Store(true)
	second := start()
	start()
	harness.Eventually(t, "an empty outbox", func() bool { return strings.Contains(metrics(second), "toolgate_webhook_posts_waiting 0\n") })
	count := 0
	for range arrived.Range {
		count++
	}
	if count != len(callers) || repeats.Load() > 0 {
		t.Errorf("%d of %d posts arrived, and %d repeats", count, len(callers), repeats.Load())
	}
}
