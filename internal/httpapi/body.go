package httpapi

import (
	"bytes"
	"io"
	"net/http"
	"time"

	"toolgate.example/toolgate/internal/inflight"
	"toolgate.example/toolgate/policy"
)

// uploadTime is ample for a proxy or an application, which has the whole body before it asks.
const uploadTime = 15 * time.Second

// read takes in a body once there is room for it. The caller must leave the room.
func (a api) read(w http.ResponseWriter, r *http.Request, via policy.Via) (policy.Request, *inflight.Room) {
	request := policy.Request{Method: r.Method, Host: r.Host, Header: r.Header, Via: via}
	room := a.engine.InFlight().Room()
	limit := int64(a.engine.MaxBody())
	size := r.ContentLength
	var body bytes.Buffer
	var err error
	if size < 0 { // it may end before it needs room
		size, err = body.ReadFrom(io.LimitReader(r.Body, inflight.Free))
		if size == inflight.Free {
			size = max(size, limit)
		}
	}
	switch {
	case r.ContentLength > limit:
		request.Delivery = policy.BodyTooLong
	case !room.Resize(r.Context(), int(size)):
		request.Delivery = policy.BodyShed
	case err == nil:
		if room.Size() > inflight.Free { // a sender that stalls must not keep the room
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(uploadTime)) // a server's own writer always can
		}
		body.Grow(int(max(r.ContentLength, 0)) + bytes.MinRead)
		_, err = body.ReadFrom(io.LimitReader(r.Body, limit+1-int64(body.Len()))) // one more, so that the engine refuses it
		request.Body = body.Bytes()
		room.Resize(r.Context(), min(body.Len(), room.Size()))
	}
	if err != nil {
		request.Delivery = policy.BodyPartial
	}
	_, _ = io.CopyN(io.Discard, r.Body, 2*limit) // or the client would see a reset, and not the answer
	return request, &room
}
