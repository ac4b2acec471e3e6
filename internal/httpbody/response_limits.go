package httpbody

import "context"

// ResponseLimits bound the memory of responses that arrive in chunks. Together
// they add five eighths to the limit for requests.
//
// A model can take minutes over a response, so what is held has a limiter of
// its own, or it would starve requests. What is needed only for a moment comes
// out of the limiter for requests, and takes turns so as to leave them the most.
type ResponseLimits struct {
	requests *Limiter
	decoding *Limiter
	held     *Limiter // what waits for the rest of its response
	chunks   *Limiter // large chunks, while they are read

	// These add no memory. Each is a cap on a part of the above.
	loans    *Limiter // calls that do not fit in held, in decoding
	digests  *Limiter // what rules keep of conversations, in held
	buffers  *Limiter // unstreamed bodies, in held
	overflow *Limiter // the one unstreamed body that goes on past that, in requests
	releases *Limiter // held events that must leave in one piece, in requests
}

// NewResponseLimits sizes the limits by the limiter for requests.
func NewResponseLimits(requests, decoding *Limiter) *ResponseLimits {
	sixteenth := max(requests.size/16, 1)
	return &ResponseLimits{
		requests: requests,
		decoding: decoding,
		loans:    NewLimiter(max(decoding.size/2, 1)),
		held:     NewLimiter(9 * sixteenth),
		chunks:   NewLimiter(sixteenth),
		digests:  NewLimiter(8 * sixteenth),
		buffers:  NewLimiter(4 * sixteenth),
		overflow: NewLimiter(1),
		releases: NewLimiter(4 * sixteenth),
	}
}

// Used counts the bytes that are reserved outside the limiter for requests.
func (l *ResponseLimits) Used() int { return l.held.Used() + l.loans.Used() + l.chunks.Used() }

// ReserveHold is for a call that is held. It never waits: holds end only by
// growing, so they would wait for each other.
func (l *ResponseLimits) ReserveHold() HoldReservation {
	return HoldReservation{
		own:  l.held.reserve(noWait),
		loan: CappedReservation{turn: l.loans.reserve(noWait), memory: l.decoding.reserve(noWait)},
	}
}

// A HoldReservation is a held call's memory. When the limiter for holds is
// full it borrows from the one for decoding, which is mostly idle.
type HoldReservation struct {
	own  Reservation
	loan CappedReservation // in place of own
}

// Size is what the reservation was last resized to.
func (h *HoldReservation) Size() int { return h.own.Size() + h.loan.memory.Size() }

// Resize reports whether there is memory for size bytes.
func (h *HoldReservation) Resize(ctx context.Context, size int) bool {
	if h.own.Resize(ctx, size) {
		h.loan.Release()
		return true
	}
	if !h.loan.resizeWithinCap(ctx, size) {
		return false
	}
	h.own.Release()
	return true
}

// Release gives all the memory back.
func (h *HoldReservation) Release() {
	h.own.Release()
	h.loan.Release()
}

// ReserveDigests is for what is kept of a conversation while its model answers.
// Every byte counts, since there is one for each open stream, and it never waits.
func (l *ResponseLimits) ReserveDigests() CappedReservation {
	return CappedReservation{
		turn:   Reservation{limiter: l.digests, wait: noWait, isExact: true},
		memory: Reservation{limiter: l.held, wait: noWait, isExact: true},
	}
}

// ReserveChunk is for a chunk that is about to be read. It waits as long as it
// takes, which only slows the upstream down.
func (l *ResponseLimits) ReserveChunk() Reservation { return l.chunks.reserve(endlessWait) }

// ReserveWhole is for an unstreamed body that comes in one message.
func (l *ResponseLimits) ReserveWhole() Reservation { return l.requests.ReserveResponse() }

// ReserveRelease is for held events, from when they are decompressed until they are sent.
func (l *ResponseLimits) ReserveRelease() CappedReservation {
	return CappedReservation{turn: l.releases.ReserveResponse(), memory: l.requests.ReserveResponse()}
}

// A CappedReservation takes its turn among those of its kind before it asks
// for memory, so that a crowd of them never queues ahead of others.
type CappedReservation struct{ turn, memory Reservation }

// Resize reports whether there is memory for size bytes. If not, it keeps what it had.
func (c *CappedReservation) Resize(ctx context.Context, size int) bool {
	if !c.turn.Resize(ctx, size) {
		return false
	}
	if !c.memory.Resize(ctx, size) {
		c.turn.Resize(ctx, c.memory.Size())
		return false
	}
	return true
}

// resizeWithinCap refuses a size over the cap, which Resize would let go alone.
func (c *CappedReservation) resizeWithinCap(ctx context.Context, size int) bool {
	return size <= max(c.turn.limiter.size, Free) && c.Resize(ctx, size)
}

// Release gives all the memory back.
func (c *CappedReservation) Release() {
	c.memory.Release()
	c.turn.Release()
}

// ReserveBuffer is for an unstreamed body that comes in chunks. It can wait
// much longer if the proxy does not time each answer.
func (l *ResponseLimits) ReserveBuffer(isTimed bool) BufferReservation {
	wait := untimedWait
	if isTimed {
		wait = responseWait
	}
	return BufferReservation{
		share:    CappedReservation{turn: l.buffers.reserve(noWait), memory: l.held.reserve(noWait)},
		turn:     l.overflow.reserve(wait),
		overflow: l.requests.reserve(wait),
		judging:  l.requests.reserve(wait),
	}
}

// A BufferReservation grows with an unstreamed body. When such bodies have
// used up their share they take turns, so that one can always end. The zero
// value can only be released.
type BufferReservation struct {
	share    CappedReservation
	turn     Reservation
	overflow Reservation // in place of share, during the body's turn
	judging  Reservation // in place of both, once the body is whole
}

// Grow reports whether there is memory for size bytes in all.
func (b *BufferReservation) Grow(ctx context.Context, size int) bool {
	if b.share.resizeWithinCap(ctx, size) {
		b.endTurn()
		return true
	}
	// All is taken at once, since to wait for more while it has some could deadlock.
	if !b.turn.Resize(ctx, size) || !b.overflow.Resize(ctx, b.overflowSize()) {
		return false
	}
	b.share.Release()
	return true
}

// Finish reports whether there is memory to judge the body, which takes size
// bytes in all. It never asks for the part that a body in its turn may have.
func (b *BufferReservation) Finish(ctx context.Context, size int) bool {
	defer b.share.Release()
	defer b.endTurn()
	return b.judging.Resize(ctx, min(size, b.judging.limiter.size-b.overflowSize()))
}

// overflowSize is the largest body, under the default limits.
func (b *BufferReservation) overflowSize() int { return b.overflow.limiter.size / 4 }

func (b *BufferReservation) endTurn() {
	b.overflow.Release()
	b.turn.Release()
}

// Release gives all the memory back.
func (b *BufferReservation) Release() {
	b.share.Release()
	b.endTurn()
	b.judging.Release()
}
