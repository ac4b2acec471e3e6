// Package telemetry records decisions.
package telemetry

import (
	"bytes"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"toolgate.example/toolgate/policy/decision"
)

const (
	flushDelay = 20 * time.Millisecond // for which a line waits for others to share its write
	maxWaiting = 8 << 20               // bytes, past which lines are dropped
)

// A Log writes one line of JSON for each decision. A slow sink loses lines,
// and never stalls a check.
type Log struct {
	sink    io.Writer
	dropped atomic.Uint64

	mu      sync.Mutex
	waiting []byte
	due     bool // a flush is on its way

	writing sync.Mutex
	spare   []byte
	failing bool
	noted   uint64 // of dropped
}

// NewLog writes to sink. Flush it before the program ends.
func NewLog(sink io.Writer) *Log { return &Log{sink: sink} }

// Record logs a decision, without what may be private in it.
func (l *Log) Record(seen *decision.Observation) {
	var scratch [2048]byte
	l.Write(append(appendLine(scratch[:0], seen), '\n'))
}

// Write queues one whole line.
func (l *Log) Write(line []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.waiting) > maxWaiting {
		l.dropped.Add(1)
		return
	}
	if l.waiting = append(l.waiting, line...); !l.due {
		l.due = true
		time.AfterFunc(flushDelay, l.Flush)
	}
}

// Dropped counts the lines that were lost.
func (l *Log) Dropped() uint64 { return l.dropped.Load() }

// Flush writes the lines that are waiting.
func (l *Log) Flush() {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.mu.Lock()
	lines := l.waiting
	l.waiting, l.due = l.spare[:0], false
	l.mu.Unlock()
	if l.spare = lines; len(lines) == 0 {
		return
	}
	written, err := l.sink.Write(lines)
	dropped := l.dropped.Add(uint64(bytes.Count(lines[written:], []byte("\n"))))
	if dropped > l.noted && !l.failing {
		slog.Error("the decision log is too slow or cannot be written, and lines are being lost", "error", err)
	}
	l.failing, l.noted = dropped > l.noted, dropped
}
