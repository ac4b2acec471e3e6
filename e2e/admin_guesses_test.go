package e2e_test

import (
	"net/http"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestWrongAdminTokensAreSlowedAndLockNobodyOut(t *testing.T) {
	t.Parallel()
	toolgate := harness.StartToolgate(t, harness.Serve{
		Pack:  harness.WritePack(t, "policy: {tool-validation: {declared_tools: [a]}}"),
		Flags: []string{"--admin", "127.0.0.1:0"},
		Env:   []string{"TOOLGATE_ADMIN_TOKEN=" + consoleToken},
	})
	client := harness.Client{Address: toolgate.Address("admin")}
	want := func(token string, status int) {
		t.Helper()
		request := harness.Request{Method: http.MethodGet, Path: "/api/approvals", Header: http.Header{"Authorization": {"Bearer " + token}}}
		if response := client.Send(t, request); response.Status != status {
			t.Fatalf("got %+v, want %d", response, status)
		}
	}
	for range 12 {
		want("wrong", http.StatusUnauthorized)
	}
	toolgate.Says("its attempts are slowed", 1)
	want(consoleToken, http.StatusOK)
}
