package e2e_test

import (
	"net"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

var (
	tutorialStep  = regexp.MustCompile("(?ms)^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?")
	inBackground  = regexp.MustCompile(`(?m)^(.*) &\n`)
	shellFunction = regexp.MustCompile(`(?ms)^\w+\(\) \{\n.*?^\}\n`)
	exitComment   = regexp.MustCompile(`# exits (\d+)\n$`)
)

// Each block runs as it is written, but on free ports, and must print the lines
// under it. Not parallel: another test could take a port first.
func TestTutorial(t *testing.T) {
	envoy := harness.Program(t, "envoy")
	dir := scratchCheckout(t)
	harness.Program(t, "curl")
	command{Args: []string{"rm", "-rf", "tutorial"}, Dir: dir}.Run(t, 0) // the copy of a reader's own
	var ports []string
	for _, pair := range freePorts(t, "8080", "9001", "10000") {
		ports = append(ports, strings.Split(pair, "=")...)
	}
	moved := strings.NewReplacer(append(ports, "0.0.0.0", "127.0.0.1")...)
	config := filepath.Join(dir, "envoy", "envoy.yaml")
	harness.Replace(t, config, moved.Replace(harness.ReadFile(t, config)))

	functions := "envoy() { command \"$ENVOY\" \"$@\"; }\n"
	shell := func(script string) command {
		return command{Args: []string{harness.Program(t, "bash"), "-ec", functions + script}, Dir: dir, Env: []string{"ENVOY=" + envoy}}
	}
	var servers []*harness.Process // in the order of their ports
	var ran string
	for _, step := range tutorialStep.FindAllStringSubmatch(moved.Replace(harness.ReadFile(t, harness.Path("docs", "tutorial.md"))), -1) {
		script := step[1]
		status := 0
		if comment := exitComment.FindStringSubmatch(script); comment != nil {
			status, _ = strconv.Atoi(comment[1])
		}
		if strings.Contains(script, "toolgate replay") { // the recording is written behind the answers
			servers[1].Await("the recording", func() bool {
				return strings.Contains(harness.ReadFile(t, filepath.Join(dir, "tutorial", "recording.jsonl")), "elsewhere.test")
			})
		}
		output := shell(inBackground.ReplaceAllString(script, "")).Run(t, status)
		for line := range strings.Lines(step[2]) {
			harness.WantMentions(t, output, strings.TrimSpace(line))
		}
		for _, line := range inBackground.FindAllStringSubmatch(script, -1) {
			server := shell(line[1]).Start(t)
			awaitPort(server, ports[2*len(servers)+1])
			servers = append(servers, server)
		}
		if strings.HasPrefix(script, "cp tutorial/next/") {
			servers[1].Says("toolgate: reloaded", 1)
		}
		functions += shellFunction.FindString(script)
		ran += script
	}
	harness.WantMentions(t, ran, "toolgate learn", "toolgate validate", "toolgate serve", "toolgate test", "toolgate replay", "/runs")
}

func awaitPort(server *harness.Process, port string) {
	server.Await("port "+port, func() bool {
		connection, err := net.Dial("tcp", "127.0.0.1:"+port)
		return err == nil && connection.Close() == nil
	})
}
