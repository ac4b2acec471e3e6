package e2e_test

import (
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

const lostLinesPack = "policy: {tool-validation: {declared_tools: [a]}}"

// serveIntoPipe runs serve with standard output on a pipe. It returns the reading end, and a way to cause log lines.
func serveIntoPipe(t *testing.T) (toolgate *harness.Process, reader *os.File, decide func(count int)) {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = reader.Close() })
	defer writer.Close()
	toolgate = harness.Command{Dir: t.TempDir(), Files: []*os.File{writer}, Args: []string{
		"sh", "-c", `exec "$@" >&3`, "sh",
		harness.Binary(t), "serve", "--pack", harness.WritePack(t, lostLinesPack), "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0",
	}}.Start(t)
	toolgate.Says("http listening on", 1)
	client := harness.Client{Address: regexp.MustCompile(`http listening on (\S+)`).FindStringSubmatch(toolgate.Stderr())[1]}
	return toolgate, reader, func(count int) {
		request := harness.Request{Path: "/v1/calls", Body: `{"name":"a","arguments":{}}`, Header: http.Header{"Content-Type": {"application/json"}}}
		for range count {
			if response := client.Send(t, request); response.Status != http.StatusOK {
				t.Fatalf("a check got %+v", response)
			}
		}
	}
}

func TestAStalledLogIsReportedWhileServingAndAtExit(t *testing.T) {
	t.Parallel()
	const decisions = 600 // more than a pipe holds
	toolgate, reader, decide := serveIntoPipe(t)
	decide(decisions)
	toolgate.Says("the decision log has stalled", 1)
	if status := toolgate.Stop(); status != 1 {
		t.Errorf("the exit status is %d, want 1", status)
	}
	var arrived strings.Builder
	if _, err := reader.WriteTo(&arrived); err != nil {
		t.Fatal(err)
	}
	lost := decisions - strings.Count(arrived.String(), "\n")
	harness.WantMentions(t, toolgate.Stderr(), "the decision log lost "+strconv.Itoa(lost)+" lines in all")
}

func TestALogWhoseReaderHasGoneIsReportedWhileServingAndAtExit(t *testing.T) {
	t.Parallel()
	toolgate, reader, decide := serveIntoPipe(t)
	_ = reader.Close()
	decide(3)
	toolgate.Says("broken pipe", 1)
	if status := toolgate.Stop(); status != 1 {
		t.Errorf("the exit status is %d, want 1", status)
	}
	harness.WantMentions(t, toolgate.Stderr(), "the decision log lost 3 lines in all")
}
