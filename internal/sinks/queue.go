package sinks

import (
	"bytes"
	"io"
	"os"
	"sync"
	"time"
)

const (
	flushDelay = 20 * time.Millisecond // for which a line waits for others to share its write
	maxQueued  = 8 << 20               // bytes, past which new lines are dropped
	pipeAtomic = 4096                  // bytes that a pipe takes all at once or not at all
)

var newline = []byte("\n")

// A Queue stands between those who log lines and a writer that may be slow or
// broken. It never blocks a check: it drops lines instead, and counts them.
type Queue struct {
	out      io.Writer
	maxWrite int // bytes in one write, unless a single line is longer

	mu          sync.Mutex
	queued      []byte
	isScheduled bool      // a flush will take what is queued
	writeBegan  time.Time // zero between writes
	status      queueStatus

	flushing chan struct{} // full while a flush runs; it guards the rest
	spare    []byte
	midLine  bool // a failed write left half a line
}

// A queueStatus says how a [Queue] is doing.
type queueStatus struct {
	waiting int           // lines that are neither written nor lost yet
	lost    int           // lines, since the start
	err     error         // of the last write
	blocked time.Duration // for which the present write has lasted
}

// NewQueue returns a queue that writes to out.
func NewQueue(out io.Writer) *Queue {
	q := &Queue{out: out, maxWrite: maxQueued, flushing: make(chan struct{}, 1)}
	// If a pipe stalls between small writes, its reader has no half line, and
	// the count of waiting lines is exact.
	if !isRegularFile(out) {
		q.maxWrite = pipeAtomic
	}
	return q
}

func isRegularFile(out io.Writer) bool {
	file, isFile := out.(interface{ Stat() (os.FileInfo, error) })
	if !isFile {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// Write queues whole lines. It returns no error, since the caller could do nothing about one.
func (q *Queue) Write(lines []byte) (int, error) {
	count := bytes.Count(lines, newline)
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.queued) > maxQueued {
		q.status.lost += count
		return len(lines), nil
	}
	q.queued = append(q.queued, lines...)
	q.status.waiting += count
	if !q.isScheduled {
		q.isScheduled = true
		time.AfterFunc(flushDelay, q.flush)
	}
	return len(lines), nil
}

// Flush writes the lines that are waiting. It stops waiting for that at the deadline.
func (q *Queue) Flush(deadline time.Time) {
	done := make(chan struct{})
	go func() {
		q.flush()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(time.Until(deadline)):
	}
}

// countLost counts a line that could not even be queued.
func (q *Queue) countLost(cause error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.status.lost++
	q.status.err = cause
}

func (q *Queue) currentStatus() queueStatus {
	q.mu.Lock()
	defer q.mu.Unlock()
	status := q.status
	if !q.writeBegan.IsZero() {
		status.blocked = time.Since(q.writeBegan)
	}
	return status
}

func (q *Queue) flush() {
	q.flushing <- struct{}{}
	defer func() { <-q.flushing }()

	q.mu.Lock()
	lines := q.queued
	q.queued = q.spare[:0]
	q.isScheduled = false
	q.mu.Unlock()

	q.spare = lines
	for len(lines) > 0 {
		size := batchSize(lines, q.maxWrite)
		q.writeBatch(lines[:size])
		lines = lines[size:]
	}
}

// batchSize is the size of the whole lines that fit in limit bytes, or else of the first line.
func batchSize(lines []byte, limit int) int {
	if len(lines) <= limit {
		return len(lines)
	}
	if end := bytes.LastIndexByte(lines[:limit], '\n'); end >= 0 {
		return end + 1
	}
	if end := bytes.IndexByte(lines, '\n'); end >= 0 {
		return end + 1
	}
	return len(lines)
}

func (q *Queue) writeBatch(batch []byte) {
	q.mu.Lock()
	q.writeBegan = time.Now()
	q.mu.Unlock()

	written, err := q.writeOnNewLine(batch)

	q.mu.Lock()
	defer q.mu.Unlock()
	q.writeBegan = time.Time{}
	q.status.waiting -= bytes.Count(batch, newline)
	q.status.lost += bytes.Count(batch[written:], newline)
	q.status.err = err
}

// writeOnNewLine first ends the half line that a failed write left, which would spoil the next one.
func (q *Queue) writeOnNewLine(batch []byte) (int, error) {
	if q.midLine {
		if _, err := q.out.Write(newline); err != nil {
			return 0, err
		}
	}
	written, err := q.out.Write(batch)
	q.midLine = err != nil && written > 0 && batch[written-1] != '\n'
	return written, err
}
