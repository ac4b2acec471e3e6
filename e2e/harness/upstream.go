package harness

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"syscall"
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
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // A request that was cut off has reached us all the same.
		u.mu.Lock()
		u.received = append(u.received, Request{Method: r.Method, Path: r.RequestURI, Host: r.Host, Header: r.Header, Body: string(body)})
		u.mu.Unlock()
		if handler != nil {
			r.Body = io.NopCloser(bytes.NewReader(body))
			handler.ServeHTTP(w, r)
		}
	}))
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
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

// ClosedAddress returns a host:port that refuses connections. The port is bound
// while the test lasts, so that no other server gets it.
func ClosedAddress(t testing.TB) string {
	t.Helper()
	return boundAddress(t, 0)
}

// ReservedAddress is a ClosedAddress on which a server that is told of it may
// listen, and listen again after a restart. It needs Linux.
func ReservedAddress(t testing.TB) string {
	t.Helper()
	return boundAddress(t, 1)
}

func boundAddress(t testing.TB, reuse int) string {
	t.Helper()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	must(t, err)
	t.Cleanup(func() { must(t, syscall.Close(socket)) })
	must(t, syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, reuse))
	must(t, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	bound, err := syscall.Getsockname(socket)
	must(t, err)
	address, _ := bound.(*syscall.SockaddrInet4)
	return fmt.Sprintf("127.0.0.1:%d", address.Port)
}
