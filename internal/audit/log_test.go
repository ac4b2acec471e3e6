package audit_test

import (
	"encoding/json"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/policy/decision"
)

func TestTheLogLeavesOutWhatIsPrivate(t *testing.T) {
	const remote = "mcp:https://me:hush@a.test/mcp?key=hush"
	seen := decision.Observation{Host: "a\n.test", Decision: decision.Decision{
		Verdict:  decision.Block,
		Findings: []decision.Finding{{Tool: remote}},
		Details:  decision.Details{RequestedTools: []string{remote}, UndeclaredTools: []string{remote}},
		Calls:    []decision.Call{{Name: "send", Arguments: json.RawMessage(`{"text":"hush"}`)}},
	}}
	var out strings.Builder
	log := audit.NewLog(&out)
	log.Record(&seen)
	log.Flush()
	line := out.String()
	if !json.Valid([]byte(line)) || strings.Count(line, "\n") != 1 || strings.Contains(line, "hush") ||
		!strings.Contains(line, `"calls":[{"name":"send"}]`) || !strings.Contains(line, "a.test/mcp") {
		t.Errorf("logged %s", line)
	}
	if seen.Calls[0].Arguments == nil || seen.Findings[0].Tool != remote {
		t.Error("the caller's decision was changed")
	}
}

// A stalled sink takes nothing until it is closed.
type stalled struct {
	open  chan struct{}
	lines int
}

func (s *stalled) Write(data []byte) (int, error) {
	<-s.open
	s.lines += strings.Count(string(data), "\n")
	return len(data), nil
}

func TestAStalledSinkLosesLinesAndHoldsNobodyUp(t *testing.T) {
	const lines = 10000
	sink := &stalled{open: make(chan struct{})}
	seen := &decision.Observation{Path: strings.Repeat("/", 4096)}
	log := audit.NewLog(sink)
	for range lines {
		log.Record(seen)
	}
	close(sink.open)
	log.Flush()
	if log.Dropped() == 0 || sink.lines+int(log.Dropped()) != lines {
		t.Errorf("%d lines were written, and %d dropped", sink.lines, log.Dropped())
	}
}
