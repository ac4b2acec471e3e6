package e2e_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolgate.example/toolgate/e2e/harness"
)

// Two terminals start the same server from the same settings.
func TestStdioProcessesShareKeysAndOneConsole(t *testing.T) {
	t.Parallel()
	const token = "0123456789abcdef0123456789abcdef"
	const pack = `
policy:
  idempotency:
    tools:
      move_file: {key: source}
  approval:
    tools:
      write_file: {wait: 1m}
`
	folder := harness.WriteFiles(t, map[string]string{"a": "text"})
	address := harness.ReservedAddress(t)
	plan := newStdioPlan(t, harness.Filesystem(t, folder), "--pack", harness.WritePack(t, pack), "--admin", address)
	plan.Root = "file://" + folder
	plan.Env["TOOLGATE_ADMIN_TOKEN"] = token
	first := plan.connect(t)
	second := plan.connect(t)
	ctx := withinAMinute(t)

	// A second run would fail, since the source is gone.
	move := mcp.CallToolParams{Name: "move_file", Arguments: map[string]any{"source": filepath.Join(folder, "a"), "destination": filepath.Join(folder, "b")}}
	harness.WantMentions(t, stdioResult(ctx, t, first, move), "Successfully moved")
	harness.WantMentions(t, stdioResult(ctx, t, second, move), "Successfully moved")

	approvals := func(args ...string) string {
		command := harness.Command{
			Args: append([]string{harness.Binary(t), "approvals"}, args...),
			Env:  []string{"TOOLGATE_ADMIN_TOKEN=" + token, "TOOLGATE_ADMIN=" + address},
		}.Start(t)
		command.Wait() // it fails while nobody serves the address
		return command.Stdout()
	}
	// write has the second process hold a call, and approves it after something else has happened.
	write := func(ctx context.Context, name string, meanwhile func()) string {
		result := make(chan string, 1)
		call := mcp.CallToolParams{Name: "write_file", Arguments: map[string]any{"path": filepath.Join(folder, name), "content": "x"}}
		go func() { result <- stdioResult(ctx, t, second, call) }()
		var id []string
		harness.Eventually(t, "a pending approval", func() bool {
			id = regexp.MustCompile(`"id": ?"([^"]+)"`).FindStringSubmatch(approvals("list", "--json"))
			return id != nil
		})
		meanwhile()
		approvals("approve", id[1])
		return <-result
	}
	harness.WantMentions(t, write(ctx, "by-first", func() {}), "Successfully wrote")

	if err := first.Close(); err != nil {
		t.Error(err)
	}
	harness.WantMentions(t, write(ctx, "by-second", func() {}), "Successfully wrote")

	impatient, giveUp := context.WithCancel(ctx)
	defer giveUp()
	log := filepath.Join(plan.Env["XDG_STATE_HOME"], "toolgate", "decisions.jsonl")
	write(impatient, "cancelled", func() {
		giveUp()
		harness.Eventually(t, "the cancellation", func() bool { return strings.Contains(harness.ReadFile(t, log), "call_cancelled") })
	})
	if err := second.Close(); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(filepath.Join(folder, "cancelled")); err == nil {
		t.Error("the cancelled call has run")
	}
}
