package httpapi

import (
	"bytes"
	"io"
	"net/http"
	"time"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpbody"
)

// uploadTime is ample for a proxy or an application, which has the whole body before it asks.
const uploadTime = 15 * time.Second

// read takes in a body once there is memory for it. The caller must release the reservation.
func (a api) read(w http.ResponseWriter, r *http.Request, transport engine.Transport) (engine.Request, *httpbody.Reservation) {
	request := engine.Request{Method: r.Method, Host: r.Host, Header: r.Header, Transport: transport}
	reservation := a.engine.Limiter().Reserve()
	limit := int64(a.engine.MaxBody())
	size := r.ContentLength
	var body bytes.Buffer
	var err error
	if size < 0 { // it may end before it needs a reservation
		size, err = body.ReadFrom(io.LimitReader(r.Body, httpbody.Free))
		if size == httpbody.Free {
			size = max(size, limit)
		}
	}
	switch {
	case r.ContentLength > limit:
		request.Delivery = httpbody.OverSize
	case !reservation.Resize(r.Context(), int(size)):
		request.Delivery = httpbody.Shed
	case err == nil:
		if reservation.Size() > httpbody.Free { // a sender that stalls must not keep the memory
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(uploadTime)) // a server's own writer always can
		}
		body.Grow(int(max(r.ContentLength, 0)) + bytes.MinRead)
		_, err = body.ReadFrom(io.LimitReader(r.Body, limit+1-int64(body.Len()))) // one more, so that the engine refuses it
		request.Body = body.Bytes()
		reservation.Resize(r.Context(), min(body.Len(), reservation.Size()))
	}
	if err != nil {
		request.Delivery = httpbody.Partial
	}
	_, _ = io.CopyN(io.Discard, r.Body, 2*limit) // or the client would see a reset, and not the answer
	return request, &reservation
}
