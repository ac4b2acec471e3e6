package e2e_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// command runs toolgate against the office's admin API, and returns what it prints.
func (o office) command(status int, args ...string) string {
	o.t.Helper()
	return harness.Command{
		Args: append([]string{harness.Binary(o.t)}, args...),
		Env:  []string{"TOOLGATE_ADMIN=" + o.Address("admin"), "TOOLGATE_ADMIN_TOKEN=" + consoleToken},
	}.Run(o.t, status)
}

func TestApprovalsFromATerminal(t *testing.T) {
	t.Parallel()
	o := openOffice(t)
	const odd = "{\"id\":9007199254740993,\"text\":\"\\u001b[2J \u009b \u202e \U000e0041 \\u003c\\u00e9>\"}"
	yes := o.call("send_briefing", odd, "pending").ApprovalID
	no := o.call("send_briefing", `{}`, "pending").ApprovalID
	for _, args := range [][]string{{"approvals"}, {"approvals", "show", yes}, {"approvals", "--json"}} {
		if out := o.command(0, args...); !strings.Contains(out, "9007199254740993") || !strings.Contains(out, `\u001b[2J \u009b \u202e \udb40\udc41 <é>`) {
			t.Errorf("%v printed %q", args, out)
		}
	}
	o.command(0, "approvals", "approve", yes)
	o.command(0, "approvals", "deny", no, "--reason", "empty")
	o.call("send_briefing", odd, "allow")
	o.call("send_briefing", `{}`, "approval_denied")
	o.command(1, "approvals", "approve", no)
	o.command(1, "approvals", "show", "none")
	o.command(2, "approvals", "list", "--state", "lost")
	o.command(2, "approvals", "--admin", o.Address("http"))

	const many = 130 // more than a page, and more than one caller may have
	for i := range many {
		o.post(fmt.Sprint("agent-", i%2), "/v1/calls", fmt.Sprintf(`{"name":"send_briefing","arguments":{"n":%d}}`, i))
	}
	var list struct{ Items []struct{ ID string } }
	if err := json.Unmarshal([]byte(o.command(0, "approvals", "list", "--json")), &list); err != nil || len(list.Items) != many {
		t.Errorf("listed %d of %d: %v", len(list.Items), many, err)
	}
}

func TestEffectsFromATerminalAfterARestart(t *testing.T) {
	t.Parallel()
	o := openOffice(t)
	went := o.run("refund", `{"order":1}`, `{"error":"timeout"}`)
	lost := o.run("refund", `{"order":2}`, `{"error":"timeout"}`)
	if status := o.Stop(); status != 0 {
		t.Fatalf("serve exited with %d", status)
	}
	o.Restart()
	if out := o.command(0, "effects"); !strings.Contains(out, "unknown "+went) || !strings.Contains(out, "unknown "+lost) {
		t.Errorf("listed %s", out)
	}
	saved := filepath.Join(harness.WriteFiles(t, map[string]string{"result.json": "\ufeff{\"refund\":7}\r\n"}), "result.json")
	o.command(0, "effects", "resolve", went, "committed", "--result", saved)
	o.command(0, "effects", "resolve", lost, "impossible")
	o.command(1, "effects", "resolve", went, "impossible")
	if out := o.command(0, "effects", "show", went) + o.command(0, "effects"); !strings.HasPrefix(out, "committed") || !strings.HasSuffix(out, "no unknown effects\n") {
		t.Errorf("printed %s", out)
	}
	if result := o.call("refund", `{"order":1}`, "replay").Result; string(result) != `{"refund":7}` {
		t.Errorf("the replay is %s", result)
	}
	o.call("refund", `{"order":2}`, "allow")
}
