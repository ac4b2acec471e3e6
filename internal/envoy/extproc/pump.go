package extproc

import (
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// A pump runs an exchange's steps one at a time, until one of them fails. A
// step follows a message, a timer, a pushed event, or the start of a drain.
type pump struct {
	exchange *exchange
	ended    chan error

	mu      sync.Mutex
	closed  bool
	timer   *time.Timer
	timerAt time.Time // zero while the timer is not set
}

func newPump(e *exchange) *pump {
	p := &pump{exchange: e, ended: make(chan error, 1)}
	e.wake = func() { go p.step(e.sendOwnBytes) }
	return p
}

// run returns the error that ended the exchange.
func (p *pump) run() error {
	// Only the end of the handler interrupts a receive, so another goroutine must do it.
	go p.receiveAll()
	select {
	case err := <-p.ended:
		return err
	case <-p.exchange.server.draining:
		p.step(func() error { return nil }) // which ends the stream if it is idle
		return <-p.ended
	}
}

func (p *pump) receiveAll() {
	e := p.exchange
	defer e.memory.releaseAll()
	for {
		message, err := e.receive()
		isOpen := p.step(func() error {
			if err != nil {
				return e.receiveFailed(err)
			}
			return e.handle(message)
		})
		if !isOpen {
			return
		}
	}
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
		p.wakeBy(p.exchange.nextTimer())
		return p.exchange.endIfDrained()
	})
	if err == nil {
		return true
	}
	p.closed = true
	if p.timer != nil {
		p.timer.Stop()
	}
	p.ended <- err
	return false
}

// wakeBy has the timer fire no later than due, unless that is zero. One that
// is set for earlier stays, since a hold's deadline moves on with every chunk.
func (p *pump) wakeBy(due time.Time) {
	isSetInTime := !p.timerAt.IsZero() && !p.timerAt.After(due)
	if due.IsZero() || isSetInTime {
		return
	}
	p.timerAt = due
	if p.timer != nil {
		p.timer.Reset(time.Until(due))
		return
	}
	p.timer = time.AfterFunc(time.Until(due), func() { p.step(p.fire) })
}

func (p *pump) fire() error {
	p.timerAt = time.Time{}
	return p.exchange.runTimers(time.Now())
}

// guarded turns a panic into an error.
func guarded(action func() error) (err error) {
	defer func() {
		if recover() != nil { // its value may quote a body
			slog.Error("judging an exchange panicked", "stack", string(debug.Stack()))
			err = status.Error(codes.Internal, "toolgate failed on this exchange; its error log has the cause")
		}
	}()
	return action()
}
