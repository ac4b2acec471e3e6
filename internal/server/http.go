package server

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"
)

func httpService(listener net.Listener, handler http.Handler) service {
	// Shutdown would wait five seconds for a connection that has sent no request.
	var unused sync.Map // of net.Conn
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       2 * time.Minute,
		IdleTimeout:       10 * time.Minute,
		ConnState: func(conn net.Conn, state http.ConnState) {
			if state == http.StateNew {
				unused.Store(conn, nil)
			} else {
				unused.Delete(conn)
			}
		},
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
