package server

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"sync"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/proxy"
)

// proxyService serves HTTP/1.1 and HTTP/2, with or without TLS.
func proxyService(listener net.Listener, e *engine.Engine, config proxy.Config) service {
	handler := proxy.New(e, config)
	// Each request holds this for reading. The server itself waits neither for
	// a tunnel, nor for a call that was cut to record its effect.
	var inFlight sync.RWMutex
	server := newHTTPServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		inFlight.RLock()
		defer inFlight.RUnlock()
		handler.ServeHTTP(w, r)
	}))
	server.ReadTimeout = 0 // the proxy times each read of a body
	server.Protocols = new(http.Protocols)
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetHTTP2(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	server.HTTP2 = &http.HTTP2Config{
		// A body that waits for memory must not take the whole connection's window.
		MaxReceiveBufferPerStream:     httpbody.Free,
		MaxReceiveBufferPerConnection: maxStreams * httpbody.Free,
		MaxConcurrentStreams:          maxStreams,
		WriteByteTimeout:              cmp.Or(config.ClientTimeout, proxy.DefaultClientTimeout),
	}
	requests, cancelAll := context.WithCancel(context.Background())
	server.BaseContext = func(net.Listener) context.Context { return requests }

	plain := serviceOf(server, listener)
	return service{
		serve: plain.serve,
		drain: func() {
			handler.Drain()
			plain.drain()
			inFlight.Lock()
			defer inFlight.Unlock()
			cancelAll()
		},
		cut: func() {
			cancelAll()
			plain.cut()
		},
	}
}

// maxStreams bounds the requests on one HTTP/2 connection.
const maxStreams = 250
