// Package retry tries work again in the background.
package retry

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

const (
	maxJobs    = 1024
	tryTimeout = 5 * time.Second
)

// delays span about a minute.
var delays = [...]time.Duration{time.Second, 2 * time.Second, 5 * time.Second, 15 * time.Second, 40 * time.Second}

// A Queue holds one kind of work, so that a kind that keeps failing takes no
// other's place. It is safe for concurrent use.
type Queue struct {
	kind    string // for the log
	slots   chan struct{}
	running sync.WaitGroup
	closing context.Context
	close   context.CancelFunc
}

// NewQueue makes a queue. Close it when no more work can come.
func NewQueue(kind string) *Queue {
	q := &Queue{kind: kind, slots: make(chan struct{}, maxJobs)}
	q.closing, q.close = context.WithCancel(context.Background())
	return q
}

// Go calls try until it succeeds. It gives up after about a minute, when the
// queue closes, or at once if the queue is full, and then logs an error with id.
func (q *Queue) Go(id string, try func(context.Context) error) {
	select {
	case q.slots <- struct{}{}:
	default:
		slog.Error("a "+q.kind+" is dropped, because too many are being retried", "id", id)
		return
	}
	q.running.Go(func() {
		defer func() { <-q.slots }()
		if err := q.run(try); err != nil {
			slog.Error("a "+q.kind+" is dropped, because its last try failed", "id", id, "error", err)
		}
	})
}

func (q *Queue) run(try func(context.Context) error) error {
	for _, delay := range delays {
		err := tryOnce(try)
		if err == nil || q.closing.Err() != nil {
			return err
		}
		select {
		case <-time.After(delay):
		case <-q.closing.Done():
		}
	}
	return tryOnce(try)
}

func tryOnce(try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), tryTimeout)
	defer cancel()
	return try(ctx)
}

// Close gives each job one last try, and waits for them.
func (q *Queue) Close() {
	q.close()
	q.running.Wait()
}
