// Package inflight bounds the bytes of bodies that are in memory at once.
package inflight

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
	// maxWait is under the timeouts of the shipped proxy configurations.
	maxWait = 4 * time.Second
)

// A Limit gives out room, first come first served.
type Limit struct {
	size int
	room *semaphore.Weighted
	used atomic.Int64
}

// NewLimit has room for size bytes.
func NewLimit(size int) *Limit { return &Limit{size: size, room: semaphore.NewWeighted(int64(size))} }

// Used is the room that is given out.
func (l *Limit) Used() int { return int(l.used.Load()) }

// A Room is one body's share of a Limit, for one goroutine.
type Room struct {
	limit      *Limit
	size, held int
}

// Room starts empty.
func (l *Limit) Room() Room { return Room{limit: l} }

// Size is what the room was last resized to.
func (r *Room) Size() int { return r.size }

// Resize reports whether there is room for size bytes. It waits, but leaves
// half of the time until the deadline of ctx for the answer.
func (r *Room) Resize(ctx context.Context, size int) bool {
	l, needed := r.limit, min(size, r.limit.size) // what exceeds the whole limit goes alone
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
	case !l.room.TryAcquire(more):
		wait := maxWait
		if deadline, limited := ctx.Deadline(); limited {
			wait = min(wait, time.Until(deadline)/2)
		}
		ctx, cancel := context.WithTimeout(ctx, wait)
		defer cancel()
		if l.room.Acquire(ctx, more) != nil {
			return false
		}
	}
	l.used.Add(more)
	r.size, r.held = size, needed
	return true
}

// Leave gives all the room back.
func (r *Room) Leave() { r.Resize(context.Background(), 0) }
