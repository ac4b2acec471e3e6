package sinks_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/recording"
	"toolgate.example/toolgate/internal/sinks"
	"toolgate.example/toolgate/policy/decision"
)

// An output is a stream whose reader can stall or fail.
type output struct {
	resume chan struct{} // if set, writes wait until it is closed

	mu      sync.Mutex
	text    strings.Builder
	cutNext bool // the next write fails after a few bytes
}

func stalledOutput() *output { return &output{resume: make(chan struct{})} }

func (o *output) Write(data []byte) (int, error) {
	if o.resume != nil {
		<-o.resume
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cutNext {
		o.cutNext = false
		o.text.Write(data[:5])
		return 5, errors.New("the disk is full")
	}
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func open(t *testing.T, stdout, stderr io.Writer) *sinks.Sinks {
	t.Helper()
	outputs, err := sinks.Open(sinks.Config{Stdout: stdout, Stderr: stderr, DecisionLog: "-", Metrics: true})
	if err != nil {
		t.Fatal(err)
	}
	return outputs
}

func record(outputs *sinks.Sinks, count int, path string) {
	for range count {
		outputs.Record(&audit.Event{Observation: decision.Observation{Path: path}})
	}
}

func scrape(outputs *sinks.Sinks) string {
	response := httptest.NewRecorder()
	outputs.Metrics.Handler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
	return response.Body.String()
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %.1000s", part, text)
		}
	}
}

func closes(t *testing.T, outputs *sinks.Sinks, want error) {
	t.Helper()
	if err := outputs.Close(); !errors.Is(err, want) {
		t.Errorf("Close gave %v, want %v", err, want)
	}
}

// inFakeTime runs a test on a fake clock. It then lets the writes to the stalled output end.
func inFakeTime(t *testing.T, test func(t *testing.T, stalled *output)) {
	synctest.Test(t, func(t *testing.T) {
		stalled := stalledOutput()
		defer close(stalled.resume)
		test(t, stalled)
	})
}

func TestTheLogLeavesOutWhatIsPrivate(t *testing.T) {
	const remote = "mcp:https://me:hush@a.test/mcp?key=hush"
	event := audit.Event{Observation: decision.Observation{Host: "a\n.test", Decision: decision.Decision{
		Verdict:  decision.Block,
		Findings: []decision.Finding{{Tool: remote}},
		Details:  decision.Details{RequestedTools: []string{remote}, UndeclaredTools: []string{remote}},
		Calls:    []decision.Call{{Name: "send", Arguments: json.RawMessage(`{"text":"hush"}`)}},
	}}}
	var stdout output
	outputs := open(t, &stdout, io.Discard)
	outputs.Record(&event)
	closes(t, outputs, nil)
	line := stdout.String()
	if !json.Valid([]byte(line)) || strings.Count(line, "\n") != 1 || strings.Contains(line, "hush") {
		t.Errorf("logged %s", line)
	}
	mentions(t, line, `"calls":[{"name":"send"}]`, "a.test/mcp")
	if event.Calls[0].Arguments == nil || event.Findings[0].Tool != remote {
		t.Error("the caller's decision was changed")
	}
}

func TestOnlyTheRecordingGetsInterimEvents(t *testing.T) {
	var stdout output
	shown := 0
	path := filepath.Join(t.TempDir(), "recording")
	outputs, err := sinks.Open(sinks.Config{
		Stdout: &stdout, Stderr: io.Discard, DecisionLog: "-", Recording: path, RecordMax: 1 << 20,
		Metrics: true, Extra: func(*audit.Event) { shown++ },
	})
	if err != nil {
		t.Fatal(err)
	}
	outputs.Record(&audit.Event{Interim: true, Entry: &recording.Entry{ID: "part"}})
	outputs.Record(&audit.Event{Entry: &recording.Entry{ID: "whole"}})
	closes(t, outputs, nil)
	recorded, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	mentions(t, string(recorded), `"part"`, `"whole"`)
	mentions(t, scrape(outputs), `shadow="false",stage="",verdict=""} 1`)
	if lines := strings.Count(stdout.String(), "\n"); lines != 1 || shown != 1 {
		t.Errorf("the log has %d lines and the console %d, want 1 each", lines, shown)
	}
}

func TestAStalledSinkLosesLinesAndHoldsNobodyUp(t *testing.T) {
	const lines = 10000
	stdout := stalledOutput()
	var stderr output
	outputs := open(t, stdout, &stderr)
	record(outputs, lines, strings.Repeat("/", 4096))
	close(stdout.resume)
	closes(t, outputs, sinks.ErrLinesLost)
	lost := lines - strings.Count(stdout.String(), "\n")
	mentions(t, stderr.String(), fmt.Sprintf("the decision log lost %d lines in all", lost))
	mentions(t, scrape(outputs), fmt.Sprintf("toolgate_log_dropped_lines_total %d\n", lost))
}

func TestAStallIsReportedBeforeALineIsDropped(t *testing.T) {
	inFakeTime(t, func(t *testing.T, stdout *output) {
		var stderr output
		outputs := open(t, stdout, &stderr)
		record(outputs, 300, "/")
		time.Sleep(4 * time.Second)
		mentions(t, stderr.String(), "the decision log has stalled: 300 lines are waiting")
		closes(t, outputs, sinks.ErrLinesLost)
		mentions(t, stderr.String(), "the decision log lost 300 lines in all")
	})
}

func TestAReaderThatComesBackMissesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stdout := stalledOutput()
		var stderr output
		outputs := open(t, stdout, &stderr)
		record(outputs, 300, "/")
		time.Sleep(time.Minute)
		close(stdout.resume)
		time.Sleep(time.Minute)
		closes(t, outputs, nil)
		mentions(t, stderr.String(), "is being written again")
		if lines := strings.Count(stdout.String(), "\n"); lines != 300 {
			t.Errorf("%d lines were written", lines)
		}
		if reports := strings.Count(stderr.String(), "\n"); reports > 8 {
			t.Errorf("one minute's stall took %d reports", reports)
		}
	})
}

func TestAStalledErrorLogIsReportedOnStandardOutput(t *testing.T) {
	inFakeTime(t, func(t *testing.T, stderr *output) {
		var stdout output
		outputs := open(t, &stdout, stderr)
		fmt.Fprintln(outputs.Errors, "the store failed")
		time.Sleep(4 * time.Second)
		mentions(t, stdout.String(), `"error":"the error log has stalled`)
		closes(t, outputs, sinks.ErrLinesLost)
		mentions(t, stdout.String(), "the error log lost 1 lines in all")
	})
}

func TestWithEveryLogStalledTheMetricsStillTell(t *testing.T) {
	inFakeTime(t, func(t *testing.T, both *output) {
		outputs := open(t, both, both)
		record(outputs, 1, "/")
		time.Sleep(6 * time.Second)
		mentions(t, scrape(outputs), "toolgate_logs_stalled 2\n")
		closes(t, outputs, sinks.ErrLinesLost)
	})
}

func TestAFailedWriteIsReportedAndSpoilsNoOtherLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stdout := output{cutNext: true}
		var stderr output
		outputs := open(t, &stdout, &stderr)
		record(outputs, 1, "/first")
		time.Sleep(2 * time.Second)
		mentions(t, stderr.String(), "the decision log has lost 1 lines: the disk is full")
		record(outputs, 1, "/second")
		closes(t, outputs, sinks.ErrLinesLost)
		_, second, _ := strings.Cut(stdout.String(), "\n")
		if !json.Valid([]byte(second)) {
			t.Errorf("the log is %q", stdout.String())
		}
	})
}

func TestAnEntryThatCannotBeRecordedCountsAsLost(t *testing.T) {
	var stderr output
	path := filepath.Join(t.TempDir(), "recording")
	outputs, err := sinks.Open(sinks.Config{Stdout: io.Discard, Stderr: &stderr, DecisionLog: "off", Recording: path, RecordMax: 1 << 20})
	if err != nil {
		t.Fatal(err)
	}
	pastJSON := time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)
	outputs.Record(&audit.Event{Entry: &recording.Entry{ID: "late", Time: pastJSON}})
	closes(t, outputs, sinks.ErrLinesLost)
	mentions(t, stderr.String(), "the recording lost 1 lines in all: decision late")
}
