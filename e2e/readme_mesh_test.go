package e2e_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

var yamlBlock = regexp.MustCompile("(?ms)^```yaml\n(.*?)^```")

// The commands run as they are written, but on free ports. Not parallel: another test could take a port first.
func TestTheReadmePutsEnvoyBeforeAServer(t *testing.T) {
	harness.Program(t, "curl")
	ports := freePorts(t, "9001", "10000")
	grpcPort := strings.TrimPrefix(ports[0], "9001=")
	envoyPort := strings.TrimPrefix(ports[1], "10000=")
	moved := strings.NewReplacer("port_value: 9001", "port_value: "+grpcPort, "0.0.0.0, port_value: 10000", "127.0.0.1, port_value: "+envoyPort, ":10000", ":"+envoyPort)
	readme := moved.Replace(harness.ReadFile(t, harness.Path("README.md")))
	dir := harness.WriteFiles(t, map[string]string{"pack.yaml": yamlBlock.FindStringSubmatch(readme)[1]})
	env := []string{"ENVOY=" + harness.Program(t, "envoy"), "GATE=" + harness.Binary(t), "TOOLGATE_GRPC=127.0.0.1:" + grpcPort}
	shell := func(line string) command {
		const programs = `envoy() { command "$ENVOY" --disable-hot-restart "$@"; }; toolgate() { "$GATE" "$@"; }; `
		return command{Args: []string{harness.Program(t, "bash"), "-ec", programs + strings.TrimSuffix(line, " &")}, Dir: dir, Env: env}
	}

	lines := strings.Split(strings.TrimSpace(blockWith(t, readme, "toolgate init envoy")), "\n")
	if len(lines) != 3 {
		t.Fatalf("want a file written and two servers started, got %q", lines)
	}
	shell(lines[0]).Run(t, 0)
	config := filepath.Join(dir, "envoy.yaml")
	harness.Replace(t, config, moved.Replace(harness.ReadFile(t, config)))
	awaitPort(shell(lines[1]).Start(t), grpcPort)
	awaitPort(shell(lines[2]).Start(t), envoyPort)

	answer := shell(strings.TrimSpace(blockWith(t, readme, "curl http://"))+" --include").Run(t, 0)
	harness.WantMentions(t, answer, " 403 ", "denied_tool")
}
