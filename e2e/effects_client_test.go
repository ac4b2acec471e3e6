package e2e_test

import (
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestGoMCPClientReadsPendingAndReplay(t *testing.T) {
	t.Parallel()
	overEachMCPTransport(t, func(t *testing.T, flags []string) {
		d := openDesk(t, deskOptions{judgesResponses: true, keepsState: true, serverFlags: flags}).behindEnvoy(t)
		editor := d.connectAs(t, "editor", sendScope)
		send := func(runs int) outcome {
			t.Helper()
			got := editor.call(t, sample(t, "valid"))
			if ran := d.server.Runs(t)["send_briefing"]; ran != runs {
				t.Fatalf("want %d runs, got %d and %s", runs, ran, encode(t, got))
			}
			return got
		}

		pending := send(0)
		var approvals struct{ Items []struct{ ID string } }
		decode(t, askAdmin(t, d.Toolgate, "approvals?state=pending", ""), &approvals)
		if len(approvals.Items) != 1 {
			t.Fatalf("want one approval, got %+v", approvals)
		}
		id := approvals.Items[0].ID
		harness.WantMentions(t, encode(t, pending.Result), `"isError":true`, "approval_required", id)
		askAdmin(t, d.Toolgate, "approvals/"+id+"/approve", "{}")

		sent := send(1)
		wantReceipt(t, sent)
		// A replay has a resultType whatever the revision, since the next caller's may need one.
		unmarked := func(got outcome) string {
			return strings.Replace(encode(t, got.Result), `,"resultType":"complete"`, "", 1)
		}
		if first, replay := unmarked(sent), unmarked(send(1)); replay != first {
			t.Errorf("the replay is %s, and the result was %s", replay, first)
		}
	})
}
