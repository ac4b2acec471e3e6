// Package telemetry records decisions.
package telemetry

import (
	"bufio"
	"encoding/json"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/policy/decision"
)

// flushDelay is how long a line may wait for others to share its write.
const flushDelay = 20 * time.Millisecond

// A Log writes one line of JSON for each decision.
type Log struct {
	mu      sync.Mutex
	sink    io.Writer
	buffer  *bufio.Writer
	pending bool // a flush is due
	failing bool
}

// NewLog writes to sink. Flush it before the program ends.
func NewLog(sink io.Writer) *Log {
	return &Log{sink: sink, buffer: bufio.NewWriterSize(sink, 64<<10)}
}

// Record logs a decision, without what may be private in it.
func (l *Log) Record(seen decision.Observation) {
	line, err := json.Marshal(redact(seen))
	if err != nil {
		slog.Error("a decision could not be logged", "decision_id", seen.ID, "error", err)
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	_, _ = l.buffer.Write(append(line, '\n')) // Flush reports the error
	if !l.pending {
		l.pending = true
		time.AfterFunc(flushDelay, l.Flush)
	}
}

// Flush writes the lines that are waiting.
func (l *Log) Flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.buffer.Flush()
	if err != nil {
		if l.buffer.Reset(l.sink); !l.failing {
			slog.Error("the decision log cannot be written, and lines are being lost", "error", err)
		}
	}
	l.pending, l.failing = false, err != nil
}

func redact(seen decision.Observation) decision.Observation {
	seen.Details.RequestedTools = displayed(seen.Details.RequestedTools)
	seen.Details.UndeclaredTools = displayed(seen.Details.UndeclaredTools)
	seen.Details.HiddenTools = displayed(seen.Details.HiddenTools)
	seen.Result = nil
	seen.Calls, seen.Findings = slices.Clone(seen.Calls), slices.Clone(seen.Findings)
	for i, call := range seen.Calls {
		seen.Calls[i] = decision.Call{Name: dialect.Display(call.Name)}
	}
	for i, finding := range seen.Findings {
		seen.Findings[i].Tool = dialect.Display(finding.Tool)
	}
	return seen
}

func displayed(names []string) []string {
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = dialect.Display(name)
	}
	return shown
}
