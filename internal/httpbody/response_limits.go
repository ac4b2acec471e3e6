package httpbody

import "context"

// ResponseLimits bound the memory of responses that arrive in chunks. A model
// can take minutes over one, so they share no limiter with requests, which
// they would starve.
type ResponseLimits struct {
	held     *Limiter // what waits for the rest of its response
	overflow *Limiter // the one unstreamed body that may go past held
	chunks   *Limiter // large chunks, while they are read
	releases *Limiter // held events that must leave in one piece
}

// NewResponseLimits sizes the limits by the limiter for requests.
func NewResponseLimits(requests *Limiter) *ResponseLimits {
	return &ResponseLimits{
		held:     NewLimiter(requests.size),
		overflow: NewLimiter(1),
		chunks:   NewLimiter(max(requests.size/8, 1)),
		releases: NewLimiter(max(requests.size/4, 1)),
	}
}

// ReserveHold is for a call that is held. It never waits: holds end only by
// growing, so they would wait for each other.
func (l *ResponseLimits) ReserveHold() Reservation {
	return Reservation{limiter: l.held, wait: noWait}
}

// ReserveChunk is for a chunk that is about to be read. It waits as long as it
// takes, which only slows the upstream down.
func (l *ResponseLimits) ReserveChunk() Reservation {
	return Reservation{limiter: l.chunks, wait: endlessWait}
}

// ReserveRelease is for held events, from when they are decompressed until they are sent.
func (l *ResponseLimits) ReserveRelease() Reservation { return l.releases.ReserveResponse() }

// ReserveBuffer is for an unstreamed body, until all of it has come.
func (l *ResponseLimits) ReserveBuffer() BufferReservation {
	return BufferReservation{share: l.ReserveHold(), overflow: l.overflow.ReserveResponse()}
}

// A BufferReservation grows with an unstreamed body. Such bodies get half of
// the memory for holds. Past that they take turns, so that one can always end.
type BufferReservation struct {
	share    Reservation
	overflow Reservation
	size     int
}

// Size counts the bytes that are reserved.
func (b *BufferReservation) Size() int { return b.size }

// Grow reports whether there is memory for more bytes.
func (b *BufferReservation) Grow(ctx context.Context, more int) bool {
	b.size += more
	held := b.share.limiter
	fitsInHalf := held.Used()-b.share.acquired+b.size <= held.size/2
	if fitsInHalf && b.share.Resize(ctx, b.size) {
		b.overflow.Release()
		return true
	}
	return b.overflow.Resize(ctx, b.size)
}

// Release gives all the memory back.
func (b *BufferReservation) Release() {
	b.share.Release()
	b.overflow.Release()
	b.size = 0
}
