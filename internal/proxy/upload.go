package proxy

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpbody"
)

const (
	// minRate, in bytes a second, keeps a client from holding memory by sending a byte now and then.
	minRate = 8 << 10
	// usualSize is the first reservation for a body of unknown length. Most need no second.
	usualSize = 2 << 20
)

// An upload is a request's body: the part that is in memory, and then the part that the client has yet to send.
type upload struct {
	source *source
	length int64 // -1 while it is unknown
	limit  int
	small  bytes.Reader // what the transport reads of a body that needs no reservation

	mu          sync.Mutex // the transport reads on a goroutine of its own
	buffered    []byte
	reservation httpbody.Reservation
	isLost      bool // it was released before it was sent, so the rest must not follow
}

func newUpload(r *http.Request, c *client, e *engine.Engine) *upload {
	u := &upload{source: &source{request: r, client: c}, length: r.ContentLength, limit: e.MaxBody(), reservation: e.Limiter().Reserve()}
	u.source.ended.Store(r.ContentLength == 0)
	return u
}

func (u *upload) isComplete() bool { return u.source.ended.Load() }

// buffer reads the body into memory, as far as there is any for it. What it
// leaves unread can still be sent on, as a pack in shadow needs.
func (u *upload) buffer(ctx context.Context) (httpbody.Delivery, error) {
	if u.length > int64(u.limit) {
		return httpbody.OverSize, nil
	}
	// The start needs no reservation, so a client that sends only headers holds no memory.
	steps := []int{httpbody.Free, usualSize, u.limit + 1}
	if u.length >= 0 {
		steps = []int{min(httpbody.Free, int(u.length)), int(u.length)}
	}
	for _, size := range steps {
		size = min(size, u.limit+1)
		if !u.reservation.Resize(ctx, size) {
			return httpbody.Shed, nil
		}
		if err := u.fill(size); err != nil {
			return httpbody.Partial, err
		}
		if len(u.buffered) > u.limit {
			break
		}
		if u.isComplete() {
			u.length = int64(len(u.buffered))
			u.reservation.Resize(ctx, len(u.buffered))
			return httpbody.Exact, nil
		}
	}
	return httpbody.OverSize, nil
}

// fill reads until size bytes are buffered, or the body ends.
func (u *upload) fill(size int) error {
	u.source.pace()
	for len(u.buffered) < size && !u.isComplete() {
		if len(u.buffered) == cap(u.buffered) {
			more := size - len(u.buffered)
			if u.length < 0 {
				more = min(more, max(len(u.buffered), 4<<10))
			}
			u.buffered = slices.Grow(u.buffered, more)
		}
		n, err := u.source.Read(u.buffered[len(u.buffered):min(size, cap(u.buffered))])
		u.buffered = u.buffered[:len(u.buffered)+n]
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}

// replace puts the edited body in place of the client's, which is complete.
// It reports whether there is memory for it: it is larger if that was compressed.
func (u *upload) replace(ctx context.Context, edited []byte) bool {
	u.buffered = edited
	u.length = int64(len(edited))
	return u.reservation.Resize(ctx, len(edited))
}

// body is what the transport sends.
func (u *upload) body() io.ReadCloser {
	switch {
	case u.length == 0:
		return nil
	case !u.isComplete():
		u.source.stream()
	case u.length <= httpbody.Free: // the transport knows this type, and sends it with the headers
		u.small.Reset(u.buffered)
		return io.NopCloser(&u.small)
	}
	return io.NopCloser(u)
}

// Read frees the memory as soon as it is sent, since the answer can take minutes.
func (u *upload) Read(p []byte) (int, error) {
	u.mu.Lock()
	n := copy(p, u.buffered)
	u.buffered = u.buffered[n:]
	isSent := len(u.buffered) == 0
	isLost := u.isLost
	u.mu.Unlock()
	switch {
	case isLost:
		return 0, http.ErrBodyReadAfterClose
	case n == 0:
		return u.source.Read(p)
	case isSent:
		u.release()
	}
	return n, nil
}

// sent frees a small body, which the transport would keep until the answer ends.
// The transport calls it on the goroutine that has read the body.
func (u *upload) sent(info httptrace.WroteRequestInfo) {
	if info.Err == nil && u.small.Size() > 0 && u.small.Len() == 0 {
		u.small.Reset(nil)
		u.release()
	}
}

func (u *upload) release() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.isLost = u.isLost || len(u.buffered) > 0
	u.buffered = nil
	u.reservation.Release()
}

// discard reads the rest of a refused body, or the client would see a reset and not the answer.
func (u *upload) discard() {
	u.release()
	awaitsLeave := u.source.request.Header.Get("Expect") != "" && u.source.pacedSince.IsZero()
	if !u.isComplete() && !awaitsLeave {
		u.source.pace()
		_, _ = io.CopyN(io.Discard, u.source, 2*int64(max(u.limit, engine.DefaultMaxBody))) // the answer is the same if it fails
	}
	u.closeIfUnread()
}

// closeIfUnread comes before a response's headers. On HTTP/1, no request can follow a body that is left unread.
func (u *upload) closeIfUnread() {
	if !u.isComplete() && u.source.request.ProtoMajor == 1 {
		u.source.client.w.Header().Set("Connection", "close")
	}
}
