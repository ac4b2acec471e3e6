package e2e_test

import (
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

type command = harness.Command

// scratchCheckout copies the checkout's files into a temporary folder, so that a
// build there leaves nothing in the real one.
func scratchCheckout(t *testing.T) string {
	t.Helper()
	entries, err := os.ReadDir(harness.Path())
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	args := []string{"cp", "-R"}
	for _, entry := range entries {
		if name := entry.Name(); name != "toolgate" && !strings.HasPrefix(name, ".") {
			args = append(args, harness.Path(name))
		}
	}
	command{Args: append(args, dir)}.Run(t, 0)
	return dir
}

// freePorts gives each variable a port of its own, as NAME=port.
func freePorts(t *testing.T, variables ...string) []string {
	t.Helper()
	var env []string
	for _, variable := range variables {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = listener.Close() }()
		env = append(env, variable+"="+strings.TrimPrefix(listener.Addr().String(), "127.0.0.1:"))
	}
	return env
}

// Not parallel: another test could take a port before the demo does.
func TestDemo(t *testing.T) {
	envoy := harness.Program(t, "envoy")
	dir := scratchCheckout(t)
	command{Args: []string{"cp", harness.Binary(t), dir}}.Run(t, 0)
	env := append(freePorts(t, "DEMO_ENVOY_PORT", "DEMO_TOOLGATE_PORT", "DEMO_UPSTREAM_PORT"), "ENVOY="+envoy)

	output := command{Args: []string{filepath.Join(dir, "scripts", "demo")}, Env: env}.Run(t, 0)
	harness.WantMentions(t, output, "x-toolgate-verdict: allow", "x-toolgate-verdict: block", "curl ",
		"msg_agentconf01", "x-toolgate-code: recipient_not_allowed", "The text arrived, and the call did not.", "invalid_result",
		"x-toolgate-verdict: pending", "x-toolgate-verdict: replay", "x-toolgate-code: effect_unknown")
}

var (
	shellBlock     = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")
	offlineCommand = regexp.MustCompile(`(?m)^(?:go build|\./toolgate (?:check|validate))\b.*?(?:# exits (\d+))?$`)
)

// A command must exit with 0, unless its line ends in a comment like `# exits 1`.
func TestReadmeCommands(t *testing.T) {
	t.Parallel()
	dir := scratchCheckout(t)
	var ran string
	for _, block := range shellBlock.FindAllStringSubmatch(harness.ReadFile(t, harness.Path("README.md")), -1) {
		for _, line := range offlineCommand.FindAllStringSubmatch(strings.ReplaceAll(block[1], "\\\n", ""), -1) {
			status, _ := strconv.Atoi(line[1]) // 0 without the comment
			command{Args: []string{"sh", "-c", line[0]}, Dir: dir}.Run(t, status)
			ran += line[0] + "\n"
		}
	}
	harness.WantMentions(t, ran, "go build", "./toolgate check")
}

func TestBinaryFromGoInstall(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	command{Args: []string{"go", "install", "./cmd/toolgate"}, Dir: harness.Path(), Env: []string{"GOBIN=" + bin}}.Run(t, 0)
	checksOutsideTheCheckout(t, filepath.Join(bin, "toolgate"))
}

// This one sees only what is committed.
func TestBinaryFromAClone(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat(harness.Path(".git")); err != nil {
		t.Skip("this is not a git checkout")
	}
	clone := t.TempDir()
	binary := filepath.Join(t.TempDir(), "toolgate")
	command{Args: []string{harness.Program(t, "git"), "clone", "--depth=1", "file://" + harness.Path(), clone}}.Run(t, 0)
	command{Args: []string{"go", "build", "-o", binary, "./cmd/toolgate"}, Dir: clone}.Run(t, 0)
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	checksOutsideTheCheckout(t, binary)
}

func checksOutsideTheCheckout(t *testing.T, binary string) {
	t.Helper()
	dir := harness.WriteFiles(t, map[string]string{"pack.yaml": weatherPack, "allow": offer(declared), "block": offer(undeclared)})
	for verdict, status := range map[string]int{"allow": 0, "block": 1} {
		output := command{Args: []string{binary, "check", "--pack", "pack.yaml", "--json", verdict}, Dir: dir}.Run(t, status)
		var decision harness.Decision
		if err := json.Unmarshal([]byte(output), &decision); err != nil || decision.Verdict != verdict {
			t.Errorf("want %s, got %s (%v)", verdict, output, err)
		}
	}
}
