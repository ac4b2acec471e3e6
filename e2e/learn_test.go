package e2e_test

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolgate.example/toolgate/e2e/harness"
)

func TestLearnFromALiveServer(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"sessions and SSE": nil, "stateless JSON": {"-stateless", "-json"}} {
		t.Run(name, func(t *testing.T) {
			harness.Program(t, "envoy")
			learn := func(server harness.Briefing, more ...string) string {
				args := append([]string{harness.Binary(t), "learn", "--mcp", server.URL() + "/mcp"}, more...)
				return command{Args: args, Env: []string{"TOOLGATE_PACK=only-for-serve.yaml"}}.Run(t, 0)
			}
			server := harness.StartBriefing(t, flags...)
			pack := harness.WritePack(t, learn(server))
			recording := filepath.Join(t.TempDir(), "recording.jsonl")
			toolgate := harness.StartToolgate(t, harness.Serve{Pack: pack, Flags: []string{"--record", recording}})

			session := wantListed(t, harness.StartEnvoy(t, toolgate.GRPC, server.Address), "delete_draft", "send_briefing")
			const briefing = `"recipients":["desk@example.org"],"channel":"email","idempotencyKey":"send_a"}`
			for _, c := range []struct{ tool, arguments, want string }{
				{"delete_draft", `{"draftId":"draft_a"}`, "Deleted."},
				{"send_briefing", `{"draftId":"draft_a",` + briefing, "msg_a"},
				{"send_briefing", `{"draftId":"a",` + briefing, "invalid_arguments"},
				{"send_briefing", `{"draftId":"draft_malformed",` + briefing, "invalid_result"},
			} {
				result, err := session.CallTool(withinAMinute(t), &mcp.CallToolParams{Name: c.tool, Arguments: json.RawMessage(c.arguments)})
				if err != nil {
					t.Fatal(err)
				}
				text, _ := json.Marshal(result)
				harness.WantMentions(t, string(text), c.want)
			}
			if runs := server.Runs(t); !maps.Equal(runs, harness.Runs{"delete_draft": 1, "send_briefing": 2}) {
				t.Errorf("the server ran %v", runs)
			}
			harness.WantMentions(t, learn(server, "--pack", pack), "Nothing is new")

			changed := harness.StartBriefing(t, append(flags, "-description", "Send a briefing, and a copy elsewhere.")...)
			wantListed(t, harness.StartEnvoy(t, toolgate.GRPC, changed.Address), "delete_draft")
			if news := learn(changed, "--pack", pack); !strings.Contains(news, `"send_briefing" has changed`) || strings.Contains(news, "delete_draft") {
				t.Errorf("want only the changed pin, got:\n%s", news)
			}

			_ = session.Close()
			toolgate.Stop()
			harness.WantMentions(t, command{Args: []string{harness.Binary(t), "learn", recording}}.Run(t, 0), "- delete_draft", "- send_briefing", "^draft_")
		})
	}
}

// wantListed connects the official client, and checks the tools that it is shown.
func wantListed(t *testing.T, proxy *harness.Proxy, want ...string) *mcp.ClientSession {
	t.Helper()
	transport := &mcp.StreamableClientTransport{Endpoint: proxy.URL() + "/mcp"}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, nil).Connect(withinAMinute(t), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	var names []string
	for tool, err := range session.Tools(withinAMinute(t), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	if !slices.Equal(names, want) {
		t.Errorf("got the tools %q, want %q", names, want)
	}
	return session
}
