package httpbody

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// Free is the size up to which a body needs no room, and so never waits
	// behind large ones. It is also what gRPC takes in unasked on each stream.
	Free = 128 << 10
	// The waits are under the timeouts of the shipped proxy configurations. A
	// response waits longer, since the upstream's work is done.
	requestWait  = 4 * time.Second
	responseWait = 20 * time.Second
	// maxWaiting bounds what gRPC has taken in for bodies that wait.
	maxWaiting = 512
)

// A Limiter gives out room, first come first served.
type Limiter struct {
	size          int
	room          *semaphore.Weighted
	used, waiting atomic.Int64
}

// NewLimiter has room for size bytes.
func NewLimiter(size int) *Limiter {
	return &Limiter{size: size, room: semaphore.NewWeighted(int64(size))}
}

// Used is the room that is given out.
func (l *Limiter) Used() int { return int(l.used.Load()) }

// A Reservation is one body's share of a Limiter, for one goroutine.
type Reservation struct {
	limit      *Limiter
	size, held int
	wait       time.Duration
}

// Reserve returns a reservation that starts empty.
func (l *Limiter) Reserve() Reservation { return Reservation{limit: l, wait: requestWait} }

// ReserveResponse is [Limiter.Reserve] for a response.
func (l *Limiter) ReserveResponse() Reservation { return Reservation{limit: l, wait: responseWait} }

// Size is what the room was last resized to.
func (r *Reservation) Size() int { return r.size }

// Resize reports whether there is room for size bytes. It waits, but leaves
// half of the time until the deadline of ctx for the answer.
func (r *Reservation) Resize(ctx context.Context, size int) bool {
	l := r.limit
	needed := min(size, r.limit.size) // what exceeds the whole limit goes alone
	if size <= Free {
		needed = 0
	}
	more := int64(needed - r.held)
	switch {
	case more == 0:
		r.size = size
		return true
	case more < 0:
		l.room.Release(-more)
	case !l.room.TryAcquire(more) && !l.await(ctx, more, r.wait):
		return false
	}
	l.used.Add(more)
	r.size = size
	r.held = needed
	return true
}

// Release gives all the room back.
func (r *Reservation) Release() { r.Resize(context.Background(), 0) }

func (l *Limiter) await(ctx context.Context, size int64, wait time.Duration) bool {
	defer l.waiting.Add(-1)
	if l.waiting.Add(1) > maxWaiting {
		return false
	}
	if deadline, limited := ctx.Deadline(); limited {
		wait = min(wait, time.Until(deadline)/2)
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	return l.room.Acquire(ctx, size) == nil
}
