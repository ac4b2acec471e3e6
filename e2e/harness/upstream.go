package harness

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// Upstream stands in for a vendor or a tool server, and records what reaches it.
type Upstream struct {
	Address string // host:port

	mu       sync.Mutex
	received []Request
}

// StartUpstream answers with the handler, or with an empty 200 if it is nil.
func StartUpstream(t testing.TB, handler http.Handler) *Upstream {
	u := &Upstream{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // A request that was cut off has reached us all the same.
		u.mu.Lock()
		u.received = append(u.received, Request{Method: r.Method, Path: r.RequestURI, Host: r.Host, Header: r.Header, Body: string(body)})
		u.mu.Unlock()
		if handler != nil {
			r.Body = io.NopCloser(bytes.NewReader(body))
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	u.Address = server.Listener.Addr().String()
	return u
}

// Take returns the requests that arrived since the last Take.
func (u *Upstream) Take() []Request {
	u.mu.Lock()
	defer u.mu.Unlock()
	received := u.received
	u.received = nil
	return received
}
