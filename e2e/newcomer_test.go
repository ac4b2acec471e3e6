package e2e_test

import (
	"net"
	"os"
	"path/filepath"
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
	output := playDemo(t, "ENVOY="+harness.Program(t, "envoy"))
	harness.WantMentions(t, output, "  Envoy     127.0.0.1:")
}

func TestDemoWithoutEnvoy(t *testing.T) {
	output := playDemo(t, "ENVOY="+filepath.Join(t.TempDir(), "missing"))
	harness.WantMentions(t, output, "no Envoy to be had", "built-in proxy")
}

func playDemo(t *testing.T, envoy string) string {
	t.Helper()
	dir := scratchCheckout(t)
	command{Args: []string{"cp", harness.Binary(t), dir}}.Run(t, 0)
	env := append(freePorts(t, "DEMO_ENVOY_PORT", "DEMO_TOOLGATE_PORT", "DEMO_UPSTREAM_PORT"), envoy)

	output := command{Args: []string{filepath.Join(dir, "scripts", "demo")}, Env: env}.Run(t, 0)
	harness.WantMentions(t, output, "x-toolgate-verdict: allow", "x-toolgate-verdict: block", "curl ",
		"msg_agentconf01", "x-toolgate-code: recipient_not_allowed", "in place of the call one that tells the model why", "invalid_result",
		"eve@evil.example", "read_email",
		"x-toolgate-verdict: pending", "x-toolgate-verdict: replay", "x-toolgate-code: effect_unknown")
	return output
}
