package e2e_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestAServersPathIsWrittenOnlyIfThePackSpellsItOut(t *testing.T) {
	t.Parallel()
	pack := harness.WritePack(t, `
policy:
  tool-validation:
    declared_tools: ["mcp:https://open.example.org/mcp", "mcp:https://keyed.example.org/*"]
    denied_tools: ["mcp:https://denied.example.org/*"]`)
	recording := filepath.Join(t.TempDir(), "recording.jsonl")
	gate := harness.StartGate(t, harness.Serve{Pack: pack, Flags: []string{"--record", recording}}, nil)
	offerOf := func(url string) request {
		return request{Path: "/v1/responses", Body: `{"tools":[{"type":"mcp","server_url":"` + url + `"}]}`}
	}
	gate.Allows(t, offerOf("https://open.example.org/mcp"))
	gate.Allows(t, offerOf("https://keyed.example.org/s/CANARY/mcp"))
	gate.Denies(t, offerOf("https://open.example.org/CANARY/../mcp"), http.StatusForbidden, "undeclared_tool")
	gate.Denies(t, offerOf("https://other.example.org/CANARY?key=CANARY"), http.StatusForbidden, "undeclared_tool")
	gate.Denies(t, offerOf("https://denied.example.org/CANARY"), http.StatusForbidden, "denied_tool")
	gate.Toolgate.Stop()

	for name, written := range map[string]string{"log": gate.Toolgate.Stdout(), "recording": harness.ReadFile(t, recording)} {
		if strings.Contains(written, "CANARY") {
			t.Errorf("the %s has the secret:\n%s", name, written)
		}
		harness.WantMentions(t, written, "mcp:https://open.example.org/mcp", "mcp:https://keyed.example.org/…")
	}
}
