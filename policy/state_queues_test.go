//go:build unix

package policy_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"toolgate.example/toolgate/internal/testutil/valkeytest"
	"toolgate.example/toolgate/policy"
)

func TestADeadWebhookCrowdsOutNoLedgerWrite(t *testing.T) {
	silenceLog(t)
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer hook.Close()
	server := valkeytest.Start(t)
	engine := engineWith(t, policy.Options{Store: server.URL}, "pack.yaml", `policy:
  approval: {tools: {approved: {}}, webhook: {endpoint: "`+hook.URL+`"}}
  idempotency: {tools: {keyed: {key: key, deadline: 1h}}}`)
	defer engine.Close()
	for n := range 1100 {
		asker := application{engine, fmt.Sprint("agent-", n/100)}
		expectAnswer(t, asker.ask("approved", fmt.Sprint(n)), "approval_required")
	}

	app := application{engine, "agent"}
	running := app.ask("keyed", "k")
	server.Kill()
	expectAnswer(t, app.succeed(running.ID), "store_unavailable")
	server.Restart()
	awaitAnswer(t, app, "keyed", "k", "replay")
}
