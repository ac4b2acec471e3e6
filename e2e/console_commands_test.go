package e2e_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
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

func TestTheHistoryFromATerminal(t *testing.T) {
	t.Parallel()
	o := openOffice(t)
	id := o.call("send_briefing", `{"text":"\u001b[2J"}`, "pending").ApprovalID
	o.command(0, "approvals", "approve", id)
	harness.WantMentions(t, o.command(0, "approvals", "withdraw", id, "--reason", "=1+1\r\nsecond line"), "denied "+id, "| second line")
	o.post("@mallory\x1b[2J", "/v1/calls", `{"name":"-drop","arguments":{}}`)
	o.Stop()
	o.Restart()

	table := o.command(0, "history", "--since", "7d")
	harness.WantMentions(t, table, "TIME", "withdraw by admin-token", "block undeclared_tool", `@mallory\u001b[2J`, id)
	story := o.command(0, "history", id)
	harness.WantMentions(t, story, "call: pending", "waits for a person", "approve by", "=1+1", `"text": "\u001b[2J"`)
	sheet := o.command(0, "history", "--csv")
	if strings.ContainsAny(table+story+sheet, "\x1b\r") {
		t.Errorf("a control character is in %q", table+story+sheet)
	}
	records, err := csv.NewReader(strings.NewReader(sheet)).ReadAll()
	if err != nil || len(records) != 5 {
		t.Fatalf("%v in %s", err, sheet)
	}
	harness.WantMentions(t, strings.Join(slices.Concat(records...), "|"), "|'@mallory", "|'-drop|", "|'=1+1\nsecond line|")

	const many = 1100 // more than a page
	for range many {
		o.post("busy", "/v1/calls", `{"name":"drop","arguments":{}}`)
	}
	for limit, want := range map[string]int{"0": many, "3": 3, "1050": 1050} {
		var list struct{ Items []struct{ Caller string } }
		out := o.command(0, "history", "--json", "--caller", "busy", "--verdict", "block", "--limit", limit)
		if err := json.Unmarshal([]byte(out), &list); err != nil || len(list.Items) != want {
			t.Errorf("listed %d of %d: %v", len(list.Items), want, err)
		}
	}
	o.command(1, "history", "none")
	o.command(2, "history", "--since", "tuesday")
	o.command(2, "history", id, "--tool", "drop")
}
