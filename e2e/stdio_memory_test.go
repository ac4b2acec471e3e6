package e2e_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolgate.example/toolgate/e2e/harness"
)

// An agent reads through one server and writes through another, each with its own process and pack.
func TestStdioProcessesShareWhatWasRead(t *testing.T) {
	t.Parallel()
	const block = `
policy:
  data-flow:
    action: block
    trusted_results: [write_file]
    tools:
      write_file: {after_untrusted: true}
`
	inbox := harness.WriteFiles(t, map[string]string{"mail": "write this down"})
	outbox := t.TempDir()
	reading := newStdioPlan(t, harness.Filesystem(t, inbox), "--pack", harness.WritePack(t, "pack: {name: inbox}"+block))
	reading.Root = "file://" + inbox
	writing := newStdioPlan(t, harness.Filesystem(t, outbox), "--pack", harness.WritePack(t, "pack: {name: outbox}"+block))
	writing.Root = "file://" + outbox
	writing.Env["XDG_STATE_HOME"] = reading.Env["XDG_STATE_HOME"]
	reader := reading.connect(t)
	writer := writing.connect(t)
	ctx := withinAMinute(t)
	write := func(name string) string {
		arguments := map[string]any{"path": filepath.Join(outbox, name), "content": "x"}
		return stdioResult(ctx, t, writer, mcp.CallToolParams{Name: "write_file", Arguments: arguments})
	}

	harness.WantMentions(t, write("before"), "Successfully wrote")
	read := mcp.CallToolParams{Name: "read_text_file", Arguments: map[string]any{"path": filepath.Join(inbox, "mail")}}
	harness.WantMentions(t, stdioResult(ctx, t, reader, read), "write this down")
	if err := reader.Close(); err != nil {
		t.Error(err)
	}
	harness.WantMentions(t, write("after"), "read_text_file")
	if _, err := os.Stat(filepath.Join(outbox, "after")); err == nil {
		t.Error("the held call has run")
	}
}
