package server

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"
)

func httpService(listener net.Listener, handler http.Handler) service {
	return serviceOf(newHTTPServer(handler), listener)
}

func newHTTPServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       2 * time.Minute,
		IdleTimeout:       10 * time.Minute,
	}
}

func serviceOf(server *http.Server, listener net.Listener) service {
	// Shutdown would wait five seconds for a connection that has sent no request.
	var unused sync.Map // of net.Conn
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateNew {
			unused.Store(conn, nil)
		} else {
			unused.Delete(conn)
		}
	}
	return service{
		serve: func() error {
			err := server.Serve(listener)
			for key := range unused.Range {
				conn, _ := key.(net.Conn)
				go conn.Close()
			}
			return err
		},
		drain: func() { _ = server.Shutdown(context.Background()) },
		cut:   func() { go server.Close() },
	}
}
