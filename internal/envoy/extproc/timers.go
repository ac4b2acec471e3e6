package extproc

import (
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpbody"
)

// lastChunkWait is how long a hold that has run out waits for one more chunk.
// In STREAMED mode, only the answer to a chunk can carry the error event.
const lastChunkWait = time.Minute

var errDrained = status.Error(codes.Unavailable, "toolgate is shutting down, and the stream is idle")

// nextTimer is when runTimers next has work. Here and below, the zero time is never.
func (e *exchange) nextTimer() time.Time {
	var next time.Time
	for _, due := range [...]time.Time{e.holdDeadline(), e.nextKeepAlive(), e.memory.releaseEnd, e.request.deadline} {
		if next.IsZero() || isDue(due, next) {
			next = due
		}
	}
	return next
}

func (e *exchange) runTimers(now time.Time) error {
	if isDue(e.memory.releaseEnd, now) {
		e.memory.endRelease()
	}
	switch {
	case isDue(e.request.deadline, now):
		return e.giveUpGathering(httpbody.Shed, nil, false)
	case isDue(e.holdDeadline(), now):
		return e.endHold(e.judge.Expire(e.ctx))
	case isDue(e.nextKeepAlive(), now):
		return e.sendOwnBytes()
	default:
		return nil
	}
}

func isDue(due, now time.Time) bool { return !due.IsZero() && !due.After(now) }

func (e *exchange) holdDeadline() time.Time {
	if !e.isJudging() {
		return time.Time{}
	}
	deadline, holding := e.judge.Deadline()
	switch {
	case !holding:
		return time.Time{}
	case e.mode == streamed && e.reading == engine.ReadStream:
		return deadline.Add(lastChunkWait)
	default:
		return deadline
	}
}

// nextKeepAlive needs a timer only in full duplex. Elsewhere a keep-alive goes with a chunk.
func (e *exchange) nextKeepAlive() time.Time {
	if !e.isJudging() || e.mode != duplex {
		return time.Time{}
	}
	due, holding := e.judge.NextKeepAlive()
	if !holding {
		return time.Time{}
	}
	return due
}

// endIfDrained ends an idle stream during a drain. It does so with an error,
// since after a clean close Envoy would pass the rest unchecked.
func (e *exchange) endIfDrained() error {
	if !e.server.isDraining() {
		return nil
	}
	if e.listensUnread || (e.isJudging() && e.judge.Idle()) {
		return errDrained
	}
	return nil
}
