package proxy

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"net/http"
	"strconv"
	"sync"
	"time"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/stream"
)

const (
	chunkSize     = 16 << 10
	copiesOfWhole = 3 // it is gathered, cut into events, and released
)

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// errEnded ends a relay whose client has had all that it will get.
var errEnded = errors.New("the response has ended")

// A relay brings one response through the engine to the client. It works in
// steps, one at a time: a step follows a chunk, a timer, a pushed event or a drain.
type relay struct {
	*exchange
	response *http.Response
	// trailer is the response's own, copied: the transport writes to that during a read.
	trailer http.Header

	mu       sync.Mutex
	outcome  error // of the step that ended the relay
	reading  engine.Reading
	begun    bool // the headers have been written
	gathered int  // bytes of a body that is judged whole
	buffer   httpbody.BufferReservation
	hold     httpbody.HoldReservation
	timer    *time.Timer
	timerAt  time.Time // zero while the timer is not set
}

func newRelay(x *exchange, response *http.Response) *relay {
	limits := x.handler.engine.ResponseLimits()
	return &relay{exchange: x, response: response, trailer: response.Trailer.Clone(), buffer: limits.ReserveBuffer(false), hold: limits.ReserveHold()}
}

// run returns an error only if nothing has been sent. After that, it breaks
// the connection, so that the client cannot take a part for the whole.
func (r *relay) run() error {
	defer r.buffer.Release()
	defer r.hold.Release()
	r.judge.OnPush(func() { go r.step(r.sendOwnBytes) })
	r.judge.OnWait(r.sendNow)
	if r.step(r.begin) {
		r.receiveAll()
	}
	switch {
	case errors.Is(r.outcome, errEnded):
		return nil
	case !r.begun:
		return r.outcome
	}
	r.logOutage(r.outcome)
	panic(http.ErrAbortHandler)
}

func (r *relay) receiveAll() {
	defer r.followDrain()()
	buffer, _ := chunks.Get().(*[chunkSize]byte)
	defer chunks.Put(buffer)
	for isOpen := true; isOpen; {
		r.silence.start()
		n, err := r.response.Body.Read(buffer[:])
		r.silence.stop()
		isOpen = r.step(func() error { return r.receive(buffer[:n], err) })
	}
}

func (r *relay) begin() error {
	response := r.response
	hasBody := response.ContentLength != 0 && response.Body != http.NoBody && r.request.Method != http.MethodHead
	var release engine.Release
	r.reading, release = r.judge.Headers(r.ctx, engine.Head{Status: response.StatusCode, Header: response.Header, HasBody: hasBody})
	switch r.reading {
	case engine.Refuse:
		return r.sendWhole(release)
	case engine.ReadWhole:
		return nil
	default:
		r.sendHeaders(release)
	}
	if hasBody && !r.isShort() { // the first bytes may be minutes away
		return r.client.flush()
	}
	return nil
}

// isShort reports whether the body is likely to have come with its headers.
func (r *relay) isShort() bool {
	length := r.response.ContentLength
	return length >= 0 && length <= chunkSize && stream.MediaOf(r.response.Header) != stream.MediaSSE
}

// receive takes the outcome of one read.
func (r *relay) receive(chunk []byte, readErr error) error {
	last := errors.Is(readErr, io.EOF)
	if len(chunk) == 0 && !last {
		return readErr
	}
	if last {
		r.trailer = r.response.Trailer
	}
	if err := r.feed(chunk, last); err != nil {
		return err
	}
	if last {
		return r.end()
	}
	if r.begun {
		if err := r.client.flush(); err != nil {
			return err
		}
	}
	return readErr
}

func (r *relay) feed(chunk []byte, last bool) error {
	if r.reading == engine.ReadWhole && r.judge.Overflow(len(chunk)) {
		defer r.buffer.Release()
		r.reading = engine.ReadStream
		r.sendHeaders(engine.Release{})
	}
	switch r.reading {
	case engine.ReadWhole:
		return r.feedWhole(chunk, last)
	case engine.ReadStream:
		return r.feedStream(chunk, last)
	default:
		return r.client.write(chunk)
	}
}

// feedWhole takes a chunk of a body that is judged as one.
func (r *relay) feedWhole(chunk []byte, last bool) error {
	r.gathered += len(chunk)
	fits := r.buffer.Grow(r.ctx, r.gathered)
	if fits && last && r.gathered > httpbody.Free {
		fits = r.buffer.Finish(r.ctx, copiesOfWhole*r.gathered)
	}
	if !fits {
		return r.sendWhole(r.judge.Shed(r.ctx))
	}
	release := r.judge.Feed(r.ctx, chunk, last)
	if last || release.Status != 0 {
		return r.sendWhole(release)
	}
	return nil
}

// feedStream takes a chunk of a body that is judged event by event.
func (r *relay) feedStream(chunk []byte, last bool) error {
	released := r.judge.FeedSpooled(r.ctx, chunk, last)
	size := r.judge.Size()
	fits := size <= r.hold.Size() || r.hold.Resize(r.ctx, size)
	for piece := range released.Pieces() {
		if err := r.client.write(piece); err != nil {
			return err
		}
	}
	if !fits {
		if err := r.client.write(r.judge.Shed(r.ctx).Body); err != nil {
			return err
		}
	}
	r.hold.Resize(r.ctx, r.judge.Size()) // a released call takes its memory until it is sent
	if r.judge.Ended() && !last {
		return errEnded
	}
	return nil
}

// sendHeaders sends the upstream's head, as the release changes it.
func (r *relay) sendHeaders(release engine.Release) {
	header := maps.Clone(r.response.Header)
	maps.Copy(header, release.Header)
	switch {
	case r.reading == engine.Pass && len(r.trailer) == 0:
	case r.reading == engine.ReadStream || len(r.trailer) > 0:
		delete(header, "Content-Length")
	default:
		header.Set("Content-Length", strconv.Itoa(len(release.Body)))
	}
	for name := range r.trailer {
		header.Add("Trailer", name)
	}
	r.begun = true
	r.upload.closeIfUnread()
	r.client.writeHeader(cmp.Or(release.Status, r.response.StatusCode), header)
}

// sendWhole sends a release that is all of the response.
func (r *relay) sendWhole(release engine.Release) error {
	if r.reading == engine.Refuse { // nothing of the upstream's is kept
		r.response = &http.Response{Header: http.Header{}}
		r.trailer = nil
	}
	r.sendHeaders(release)
	if err := r.client.write(release.Body); err != nil {
		return err
	}
	return r.end()
}

// end follows the last bytes of the body.
func (r *relay) end() error {
	removeOwn(r.trailer)
	for name, values := range r.trailer {
		r.client.w.Header()[http.TrailerPrefix+name] = values
	}
	return errEnded
}
