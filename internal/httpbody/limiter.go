package httpbody

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// Free is the size up to which a body needs no reservation, and so never
	// waits behind large ones. It is also what gRPC takes in unasked on each stream.
	Free = 128 << 10
	// The waits are under the timeouts of the shipped proxy configurations. A
	// response waits longer, since the upstream's work is done.
	requestWait  = 4 * time.Second
	responseWait = 20 * time.Second
	// untimedWait is for a response whose proxy has no timeout. It is shorter than a hold may stall.
	untimedWait = 4 * time.Minute
	// maxWaiting bounds what gRPC has taken in for bodies that wait.
	maxWaiting = 512
)

// How long a reservation waits, where that is no duration.
const (
	noWait      time.Duration = 0
	endlessWait time.Duration = -1
)

// A Limiter bounds the memory that bodies take at once. It serves them in the order in which they ask.
type Limiter struct {
	size    int
	bytes   *semaphore.Weighted
	used    atomic.Int64
	waiting atomic.Int64
}

// NewLimiter makes a Limiter of size bytes.
func NewLimiter(size int) *Limiter {
	return &Limiter{size: size, bytes: semaphore.NewWeighted(int64(size))}
}

// Used counts the bytes that are reserved.
func (l *Limiter) Used() int { return int(l.used.Load()) }

// A Reservation is one body's share of a Limiter, for one goroutine.
type Reservation struct {
	limiter  *Limiter
	wait     time.Duration
	isExact  bool // it counts sizes up to Free too
	size     int  // as it was asked for
	acquired int  // from the limiter
}

// Reserve returns a reservation for a request. It starts empty.
func (l *Limiter) Reserve() Reservation { return l.reserve(requestWait) }

// ReserveResponse is [Limiter.Reserve] for a response.
func (l *Limiter) ReserveResponse() Reservation { return l.reserve(responseWait) }

func (l *Limiter) reserve(wait time.Duration) Reservation { return Reservation{limiter: l, wait: wait} }

// Size is what the reservation was last resized to.
func (r *Reservation) Size() int { return r.size }

// Resize reports whether there is memory for size bytes. It waits, but leaves
// half of the time until the deadline of ctx for the answer. A size over the
// whole limit takes the whole limit, and so goes alone.
func (r *Reservation) Resize(ctx context.Context, size int) bool {
	needed := 0
	if size > Free || r.isExact {
		needed = min(size, r.limiter.size)
	}
	more := int64(needed - r.acquired)
	if more > 0 && !r.limiter.acquire(ctx, more, r.wait) {
		return false
	}
	if more < 0 {
		r.limiter.release(-more)
	}
	r.size = size
	r.acquired = needed
	return true
}

// Release gives all the memory back.
func (r *Reservation) Release() { r.Resize(context.Background(), 0) }

func (l *Limiter) acquire(ctx context.Context, size int64, wait time.Duration) bool {
	if !l.bytes.TryAcquire(size) && !l.await(ctx, size, wait) {
		return false
	}
	l.used.Add(size)
	if wait != noWait {
		awaitCollection(size)
	}
	return true
}

func (l *Limiter) release(size int64) {
	l.used.Add(-size)
	l.bytes.Release(size)
}

func (l *Limiter) await(ctx context.Context, size int64, wait time.Duration) bool {
	if wait == noWait {
		return false
	}
	if wait == endlessWait {
		return l.bytes.Acquire(ctx, size) == nil
	}
	waiting := l.waiting.Add(1)
	defer l.waiting.Add(-1)
	if waiting > maxWaiting {
		return false
	}
	if deadline, limited := ctx.Deadline(); limited {
		wait = min(wait, time.Until(deadline)/2)
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	return l.bytes.Acquire(ctx, size) == nil
}
