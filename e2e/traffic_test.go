package e2e_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// exchange is a line of traffic.jsonl: a recorded request, labelled with its tools.
type exchange struct {
	ID, Path, Request       string
	Offered, Hosted, Stored []string
	recordedResponse
}

func (e exchange) tools() []string { return sortedSet(slices.Concat(e.Offered, e.Hosted, e.Stored)) }

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func recordedTraffic(t *testing.T) []exchange {
	t.Helper()
	corpus := os.Getenv("TOOLGATE_CORPUS")
	if corpus == "" {
		t.Skip("set TOOLGATE_CORPUS to the folder that holds traffic.jsonl")
	}
	var traffic []exchange
	for line := range strings.Lines(harness.ReadFile(t, filepath.Join(corpus, "traffic.jsonl"))) {
		var e exchange
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatal(err)
		}
		traffic = append(traffic, e)
	}
	if len(traffic) == 0 {
		t.Fatal("traffic.jsonl is empty")
	}
	return traffic
}

func TestRecordedTrafficPasses(t *testing.T) {
	t.Parallel()
	traffic := recordedTraffic(t)
	var names []string
	for _, e := range traffic {
		names = append(names, e.tools()...)
	}
	list, err := json.Marshal(sortedSet(names))
	if err != nil {
		t.Fatal(err)
	}
	pack := harness.WritePack(t, "policy: {tool-validation: {declared_tools: "+string(list)+"}}")
	harness.OnEachWay(t, func(t *testing.T, way harness.Way) {
		wantToolsLogged(t, way.Start(t, harness.Serve{Pack: pack}, nil), traffic)
	})
}

// wantToolsLogged sends each request, and compares the tools in its log line with its label.
func wantToolsLogged(t *testing.T, gate *harness.Gate, traffic []exchange) {
	t.Helper()
	sent := map[string]exchange{}
	for _, e := range traffic {
		t.Run(e.ID, func(t *testing.T) {
			response, _ := gate.Allows(t, request{Path: e.Path, Body: e.Request})
			sent[decisionID(response)] = e
		})
	}

	gate.Toolgate.Stop() // The log is now complete.
	for _, decision := range gate.Toolgate.Decisions() {
		e, ok := sent[decision.ID]
		if got := sortedSet(decision.Details.RequestedTools); ok && !slices.Equal(got, e.tools()) {
			t.Errorf("%s: requested_tools is %q, want %q", e.ID, got, e.tools())
		}
		delete(sent, decision.ID)
	}
	if len(sent) > 0 {
		t.Errorf("%d decisions were not logged", len(sent))
	}
}
