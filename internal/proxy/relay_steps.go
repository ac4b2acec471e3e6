package proxy

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"runtime/debug"
	"time"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/stream"
)

var errPanicked = errors.New("toolgate failed on this response")

// step runs an action unless the relay has ended, and reports whether it goes on.
func (r *relay) step(action func() error) (isOpen bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.outcome != nil {
		return false
	}
	defer func() {
		if recover() != nil { // its value may quote the response
			slog.Error("judging a response panicked", "stack", string(debug.Stack()))
			r.close(errPanicked)
		}
	}()
	err := action()
	if err == nil && r.handler.draining.Err() != nil && r.isIdle() {
		err = errEnded
	}
	if err != nil {
		r.close(err)
		return false
	}
	r.setTimer()
	return true
}

// close ends the relay, and with it any read that waits for the upstream.
func (r *relay) close(outcome error) {
	r.outcome = outcome
	if r.timer != nil {
		r.timer.Stop()
	}
	r.cancel(outcome)
}

// followDrain has a drain cause a step, which ends the stream if it is idle.
func (r *relay) followDrain() (stop func() bool) {
	return context.AfterFunc(r.handler.draining, func() { r.step(func() error { return nil }) })
}

// isIdle reports whether the response is a stream that only listens, which its client opens again.
func (r *relay) isIdle() bool {
	if r.reading == engine.Pass {
		return r.request.Method == http.MethodGet && stream.MediaOf(r.response.Header) == stream.MediaSSE
	}
	return r.judge.Idle()
}

// setTimer has the timer fire no later than is due. One that is set for
// earlier stays, since a hold's deadline moves on with every chunk.
func (r *relay) setTimer() {
	due, holding := r.judge.Deadline()
	if !holding {
		return
	}
	if keepAlive, isNeeded := r.judge.NextKeepAlive(); isNeeded && keepAlive.Before(due) {
		due = keepAlive
	}
	if !r.timerAt.IsZero() && !r.timerAt.After(due) {
		return
	}
	r.timerAt = due
	if r.timer != nil {
		r.timer.Reset(time.Until(due))
		return
	}
	r.timer = time.AfterFunc(time.Until(due), func() { r.step(r.runTimer) })
}

func (r *relay) runTimer() error {
	r.timerAt = time.Time{}
	deadline, holding := r.judge.Deadline()
	if !holding || deadline.After(time.Now()) {
		return r.sendOwnBytes()
	}
	release := r.judge.Expire(r.ctx)
	if r.reading == engine.ReadWhole {
		return r.sendWhole(release)
	}
	if err := r.client.write(release.Body); err != nil {
		return err
	}
	return errEnded
}

// sendOwnBytes sends what may leave though the upstream has sent
// nothing: a keep-alive while a call is held, or the events that the engine has pushed.
func (r *relay) sendOwnBytes() error {
	if r.reading != engine.ReadStream {
		return nil
	}
	if err := r.client.write(r.judge.Flush().Body); err != nil {
		return err
	}
	return r.client.flush()
}

// sendNow sends what is released while a call waits for a person.
func (r *relay) sendNow(released *stream.Spool) error {
	for piece := range released.Pieces() {
		if err := r.client.write(piece); err != nil {
			return err
		}
	}
	return r.client.flush()
}
