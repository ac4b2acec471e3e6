package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// enforcesByForwardAuth holds for every proxy that asks at /authz. The pack needs toolRoutes.
func enforcesByForwardAuth(t *testing.T, d *desk) {
	editor := d.token(t, "editor", sendScope)
	foreign := sample(t, "foreign-recipient")

	t.Run("a call's path picks its route", func(t *testing.T) {
		rest := mcpPost(editor, encode(t, foreign.Arguments))
		rest.Path = "/tools/send_briefing"
		d.Denies(t, rest, http.StatusForbidden, "recipient_not_allowed")
		rest.Body = encode(t, sample(t, "valid").Arguments)
		rest.Header.Set("X-Toolgate-Decision-Id", "mine")
		d.Proxy.Send(t, rest)
		got := d.Upstream.Take()
		if len(got) != 1 || got[0].Body != rest.Body || got[0].Header.Get("X-Toolgate-Decision-Id") == "mine" {
			t.Fatalf("want the call upstream with toolgate's id, got %+v", got)
		}
		if logged := d.Toolgate.Decision(got[0].Header.Get("X-Toolgate-Decision-Id")); logged.Verdict != "allow" {
			t.Errorf("the log has %+v", logged)
		}
	})
	t.Run("the upstream gets only the verdict and the id", func(t *testing.T) {
		rest := mcpPost(editor, encode(t, sample(t, "valid").Arguments))
		rest.Path = "/tools/send_briefing"
		for _, name := range []string{"X-Toolgate-Pack", "X-Toolgate-Made-Up", "X_Toolgate_Verdict"} {
			rest.Header.Set(name, "mine")
		}
		d.Proxy.Send(t, rest)
		got := d.Upstream.Take()
		if len(got) != 1 || got[0].Header.Get("X-Toolgate-Verdict") != "allow" {
			t.Fatalf("want the call upstream with its verdict, got %+v", got)
		}
		for name := range got[0].Header {
			isExpected := name == "X-Toolgate-Verdict" || name == "X-Toolgate-Decision-Id"
			if strings.Contains(strings.ToLower(name), "toolgate") && !isExpected {
				t.Errorf("the upstream got %s", name)
			}
		}
	})
	t.Run("a client cannot name another route", func(t *testing.T) {
		for _, path := range []string{"/mcp", "/", "/../authz"} {
			call := mcpPost(editor, foreign.rpc(t))
			call.Path = path
			call.Header.Set("X-Forwarded-Uri", "/open")
			call.Header.Set("X-Forwarded-Method", http.MethodOptions)
			d.Denies(t, call, http.StatusForbidden, "recipient_not_allowed")
		}
	})
	t.Run("in chunks", func(t *testing.T) {
		call := mcpPost(editor, foreign.rpc(t))
		call.NoLength = true
		d.Denies(t, call, http.StatusForbidden, "recipient_not_allowed")
	})
	t.Run("in a batch", func(t *testing.T) {
		batch := "[" + sample(t, "valid").rpc(t) + "," + foreign.rpc(t) + "]"
		d.Denies(t, mcpPost(editor, batch), http.StatusForbidden, "recipient_not_allowed")
	})
	t.Run("no WebSocket opens", func(t *testing.T) {
		for _, connection := range []string{"Upgrade", "keep-alive, upgrade"} {
			upgrade := strings.Replace(upgradeTo("/v1/responses"), "Connection: Upgrade", "Connection: "+connection+"\r\nAuthorization: Bearer "+editor, 1)
			d.WantDenied(t, d.Proxy.SendRaw(t, upgrade), http.StatusUpgradeRequired, "unsupported_body")
		}
	})
	t.Run("an empty POST passes unless it looks withheld", func(t *testing.T) {
		empty := mcpPost(editor, "")
		empty.Path = "/v1/jobs/1/restart"
		empty.Header.Set("Content-Type", "application/json")
		if response := d.Proxy.Send(t, empty); response.Status < http.StatusInternalServerError || len(d.Upstream.Take()) != 0 {
			t.Errorf("with a content type, got %+v", response)
		}
		empty.Header.Set("Content-Type", "")
		if response := d.Proxy.Send(t, empty); len(d.Upstream.Take()) != 1 {
			t.Errorf("refused: %+v", response)
		}
	})
	t.Run("the official client", func(t *testing.T) {
		turns := d.conversation(t)
		wantOutcomes(t, turns, d.goClient(t, turns), wantRPCError)
		d.Upstream.Take()
	})
}

func wantRPCError(t *testing.T, want turn, got outcome) {
	t.Helper()
	if got.Status != http.StatusBadRequest && got.Status != http.StatusForbidden {
		t.Errorf("want 400 or 403 for %s, got %s", want.code, encode(t, got))
	}
	harness.WantMentions(t, got.Error, want.code, want.mention)
}
