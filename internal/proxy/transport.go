package proxy

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"toolgate.example/toolgate/internal/socket"
)

const (
	connectTimeout = 10 * time.Second
	// streamWindow bounds what an HTTP/2 upstream can send ahead of a slow client.
	streamWindow = 256 << 10
)

var errNotRepeated = errors.New("the connection broke, and the request is not sent again")

// transports hold the connections to the upstreams.
type transports struct{ usual, h2c *http.Transport }

func newTransports(authorities *x509.CertPool) transports {
	h2c := newTransport(nil)
	h2c.Protocols = new(http.Protocols)
	h2c.Protocols.SetUnencryptedHTTP2(true)
	h2c.Proxy = nil // a forward proxy would not understand it
	return transports{usual: newTransport(authorities), h2c: h2c}
}

func newTransport(authorities *x509.CertPool) *http.Transport {
	return &http.Transport{
		Proxy:               proxyFor,
		DialContext:         (&socket.Dialer{Dialer: net.Dialer{Timeout: connectTimeout}}).DialContext,
		TLSClientConfig:     &tls.Config{RootCAs: authorities},
		TLSHandshakeTimeout: connectTimeout,
		ForceAttemptHTTP2:   true,
		DisableCompression:  true, // or it would ask for gzip, and change the response's bytes
		MaxIdleConnsPerHost: 256,
		IdleConnTimeout:     90 * time.Second,

		MaxResponseHeaderBytes: http.DefaultMaxHeaderBytes,
		// Pings find a dead connection, which every later request would share.
		HTTP2: &http.HTTP2Config{MaxReceiveBufferPerStream: streamWindow, SendPingTimeout: time.Minute},
	}
}

func (t transports) to(upstream *Upstream) *http.Transport {
	if upstream.url.Scheme == schemeH2C {
		return t.h2c
	}
	return t.usual
}

func (t transports) closeIdle() {
	t.usual.CloseIdleConnections()
	t.h2c.CloseIdleConnections()
}

// An attempt is the one try that a request gets. The transport has no setting
// for that: by itself it sends a request with no body again, if the connection breaks.
type attempt struct {
	connected atomic.Bool // so the upstream may have got the request
	sent      atomic.Bool
}

type attemptKey struct{}

// follow returns the context for the request. cancel must end it.
func (a *attempt) follow(ctx context.Context, cancel context.CancelCauseFunc, sent func(httptrace.WroteRequestInfo)) context.Context {
	return httptrace.WithClientTrace(context.WithValue(ctx, attemptKey{}, a), &httptrace.ClientTrace{
		WroteRequest: sent,
		GetConn: func(string) { // HTTP/2 looks at the context before it writes
			if a.sent.Load() {
				cancel(errNotRepeated)
			}
		},
		GotConn:      func(httptrace.GotConnInfo) { a.connected.Store(true) },
		WroteHeaders: func() { a.sent.Store(true) },
	})
}

// proxyFor follows HTTPS_PROXY and its kin. HTTP/1 asks it before each try, so it also refuses a second.
func proxyFor(r *http.Request) (*url.URL, error) {
	if a, ok := r.Context().Value(attemptKey{}).(*attempt); ok && a.sent.Load() {
		return nil, errNotRepeated
	}
	return http.ProxyFromEnvironment(r)
}
