package e2e_test

import (
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// The pack and the commands come from the manual.
func TestRolloutAsTheManualSays(t *testing.T) {
	t.Parallel()
	jq := harness.Program(t, "jq")
	manual := harness.ReadFile(t, harness.Path("docs", "rollout.md"))
	pack := yamlBlock.FindStringSubmatch(manual)[1]
	dir := t.TempDir()
	start := func(pack string) *harness.Gate {
		flags := []string{"--decision-log", filepath.Join(dir, "decisions.jsonl")}
		return harness.StartGate(t, harness.Serve{Pack: harness.WritePack(t, pack), Flags: flags}, nil)
	}
	send := func(tool string) request { return request{Path: "/v1/chat", Body: offer(tool)} }

	gate := start(pack)
	for _, tool := range []string{declared, undeclared, undeclared} {
		gate.Allows(t, send(tool))
	}
	gate.Toolgate.Stop()
	gate = start(strings.Replace(pack, ", mode: shadow", "", 1))
	id := gate.Denies(t, send(undeclared), http.StatusForbidden, "undeclared_tool").Header.Get("X-Toolgate-Decision-Id")
	gate.Toolgate.Stop()

	var got []string
	for _, command := range regexp.MustCompile(`(?m)^jq (.*)$`).FindAllStringSubmatch(manual, -1) {
		output := harness.Command{Dir: dir, Args: []string{"sh", "-c", `"$0" ` + command[1], jq}}.Run(t, 0)
		got = append(got, strings.TrimSpace(output))
	}
	want := []string{"2 undeclared_tool /v1/chat", "2 pack.yaml:4 run_shell anonymous", "run_shell", "undeclared_tool /v1/chat " + id}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
