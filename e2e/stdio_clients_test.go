package e2e_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolgate.example/toolgate/e2e/harness"
)

// A stdioPlan says which server an MCP client starts, and which calls it makes at once.
type stdioPlan struct {
	Command []string             `json:"command"`
	Env     map[string]string    `json:"env"`
	Root    string               `json:"root"` // the client's answer to roots/list
	Calls   []mcp.CallToolParams `json:"calls"`
}

func newStdioPlan(t *testing.T, server []string, flags ...string) stdioPlan {
	t.Helper()
	return stdioPlan{
		Command: slices.Concat([]string{harness.Binary(t), "stdio"}, flags, []string{"--"}, server),
		Env:     map[string]string{"XDG_STATE_HOME": t.TempDir()},
		Root:    "file:///the-root",
	}
}

// stdioClients return a line with the names of the listed tools, and one with each call's result.
var stdioClients = map[string]func(*testing.T, stdioPlan) []string{
	"Go": goStdioSession,
	"Python": func(t *testing.T, plan stdioPlan) []string {
		t.Helper()
		return plan.run(t, []string{harness.Python(t), harness.Path("e2e", "python", "stdio_session.py")})
	},
	"TypeScript 1": typeScriptStdioSession("1"),
	"TypeScript 2": typeScriptStdioSession("2"),
}

func typeScriptStdioSession(major string) func(*testing.T, stdioPlan) []string {
	return func(t *testing.T, plan stdioPlan) []string {
		t.Helper()
		return plan.run(t, harness.Node(t, "stdio_session.mjs", major))
	}
}

func (p stdioPlan) run(t *testing.T, program []string) []string {
	t.Helper()
	client := harness.Command{Args: append(program, encode(t, p))}.Start(t)
	if status := client.Wait(); status != 0 {
		t.Fatalf("the client's exit status is %d", status)
	}
	return strings.Split(strings.TrimSpace(client.Stdout()), "\n")
}

func (p stdioPlan) connect(t *testing.T) *mcp.ClientSession {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, &mcp.ClientOptions{
		CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) { //nolint:staticcheck // Deprecated, and servers still ask for it.
			return &mcp.CreateMessageResult{Role: "assistant", Model: "e2e", Content: &mcp.TextContent{Text: "sampled"}}, nil //nolint:staticcheck // Deprecated, and servers still ask for it.
		},
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "decline"}, nil
		},
	})
	client.AddRoots(&mcp.Root{URI: p.Root})                //nolint:staticcheck // Deprecated, and servers still ask for it.
	server := exec.Command(p.Command[0], p.Command[1:]...) //nolint:gosec // The test's own command.
	for name, value := range p.Env {
		server.Env = append(server.Env, name+"="+value)
	}
	session, err := client.Connect(withinAMinute(t), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

// stdioResult is a call's result as JSON, or its error.
func stdioResult(ctx context.Context, t *testing.T, session *mcp.ClientSession, call mcp.CallToolParams) string {
	t.Helper()
	result, err := session.CallTool(ctx, &call)
	if err != nil {
		return "error: " + err.Error()
	}
	return encode(t, result)
}

func goStdioSession(t *testing.T, plan stdioPlan) []string {
	t.Helper()
	session := plan.connect(t)
	ctx := withinAMinute(t)
	lines := make([]string, 1+len(plan.Calls))
	for listed, err := range session.Tools(ctx, nil) {
		if err != nil {
			t.Fatal(err)
		}
		lines[0] += listed.Name + " "
	}
	var calls sync.WaitGroup
	for i, call := range plan.Calls {
		calls.Go(func() { lines[1+i] = stdioResult(ctx, t, session, call) })
	}
	calls.Wait()
	return lines
}

func TestStdioClientsWithTheFilesystemServer(t *testing.T) {
	for name, client := range stdioClients {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := harness.WriteFiles(t, map[string]string{"note.txt": "the note's text"})
			written := filepath.Join(folder, "new.txt")
			plan := newStdioPlan(t, harness.Filesystem(t, folder), "--pack", "preset:filesystem")
			plan.Root = "file://" + folder
			plan.Calls = []mcp.CallToolParams{
				{Name: "read_text_file", Arguments: map[string]any{"path": filepath.Join(folder, "note.txt")}},
				{Name: "write_file", Arguments: map[string]any{"path": written, "content": "x"}},
			}
			lines := client(t, plan)
			wantLines(t, lines, []string{"read_text_file"}, []string{"the note's text"}, []string{"undeclared_tool", `"isError":true`})
			if strings.Contains(lines[0], "write_file") {
				t.Errorf("the listing is not filtered: %s", lines[0])
			}
			if _, err := os.Stat(written); err == nil {
				t.Error("the refused call has run")
			}
		})
	}
}

func TestStdioClientsWithTheEverythingServer(t *testing.T) {
	const pack = `
policy:
  tool-validation:
    declared_tools: [echo, get-structured-content, get-roots-list, "trigger-*"]
  tool-listing: {}
  result-validation:
    schemas:
      get-structured-content: {type: object, required: [tide]}
`
	for name, client := range stdioClients {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plan := newStdioPlan(t, harness.Everything(t, "stdio"), "--pack", harness.WritePack(t, pack))
			none := map[string]any{}
			plan.Calls = []mcp.CallToolParams{
				{Name: "trigger-long-running-operation", Arguments: map[string]any{"duration": 0.2, "steps": 2}},
				{Name: "echo", Arguments: map[string]any{"message": "hello"}},
				{Name: "get-env", Arguments: none},
				{Name: "get-structured-content", Arguments: map[string]any{"location": "Chicago"}},
				{Name: "trigger-sampling-request", Arguments: map[string]any{"prompt": "say it"}},
				{Name: "trigger-elicitation-request", Arguments: none},
				{Name: "get-roots-list", Arguments: none},
			}
			lines := client(t, plan)
			wantLines(t, lines, []string{"echo"}, []string{"completed"}, []string{"Echo: hello"}, []string{"undeclared_tool"},
				[]string{"invalid_result"}, []string{"sampled"}, []string{"declined"}, []string{"the-root"})
			if strings.Contains(lines[0], "get-env") {
				t.Errorf("the listing is not filtered: %s", lines[0])
			}
		})
	}
}
