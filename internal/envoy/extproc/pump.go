package extproc

import (
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// A pump runs an exchange's steps one at a time, until one of them fails.
type pump struct {
	exchange *exchange
	ended    chan error

	mu       sync.Mutex
	closed   bool
	timer    *time.Timer
	deadline time.Time // what the timer is set for
}

// step reports whether the stream is still open.
func (p *pump) step(action func() error) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return false
	}
	err := guarded(func() error {
		if err := action(); err != nil {
			return err
		}
		p.schedule(p.exchange.deadline())
		return nil
	})
	if err != nil {
		p.closed = true
		p.schedule(time.Time{})
		p.ended <- err
	}
	return err == nil
}

// schedule moves the end of the hold. The zero time is none.
func (p *pump) schedule(deadline time.Time) {
	if deadline.Equal(p.deadline) {
		return
	}
	p.deadline = deadline
	if p.timer != nil {
		p.timer.Stop()
	}
	if deadline.IsZero() {
		return
	}
	p.timer = time.AfterFunc(time.Until(deadline), func() {
		p.step(func() error {
			if !deadline.Equal(p.deadline) { // a chunk came first
				return nil
			}
			return p.exchange.expire()
		})
	})
}

func guarded(action func() error) (err error) {
	defer func() {
		if recover() != nil { // its value may quote the response
			slog.Error("judging a response panicked", "stack", string(debug.Stack()))
			err = status.Error(codes.Internal, "toolgate failed on this response; its error log has the cause")
		}
	}()
	return action()
}
