package audit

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
	lastWait   = 5 * time.Second       // for a stalled sink or collector, when the program ends
	maxWaiting = 8 << 20               // bytes, past which lines are dropped
)

// A Log queues lines for a sink: decisions, errors or a recording. A slow sink
// loses lines, and never stalls a check.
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
	_, _ = l.Write(append(appendLine(scratch[:0], seen), '\n'))
}

// Write queues one whole line, and never fails.
func (l *Log) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.waiting) > maxWaiting {
		l.dropped.Add(1)
		return len(line), nil
	}
	l.waiting = append(l.waiting, line...)
	if !l.due {
		l.due = true
		time.AfterFunc(flushDelay, l.flush)
	}
	return len(line), nil
}

// Dropped counts the lines that were lost.
func (l *Log) Dropped() uint64 { return l.dropped.Load() }

// Flush writes the lines that are waiting, unless the sink stalls.
func (l *Log) Flush() {
	done := make(chan struct{})
	go func() {
		l.flush()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(lastWait):
	}
}

func (l *Log) flush() {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.mu.Lock()
	lines := l.waiting
	l.waiting = l.spare[:0]
	l.due = false
	l.mu.Unlock()
	l.spare = lines
	if len(lines) == 0 {
		return
	}
	written, err := l.sink.Write(lines)
	dropped := l.dropped.Add(uint64(bytes.Count(lines[written:], []byte("\n"))))
	if dropped > l.noted && !l.failing {
		slog.Error("a log is too slow or cannot be written, and lines are being lost", "error", err)
	}
	l.failing = dropped > l.noted
	l.noted = dropped
}
