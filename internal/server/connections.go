package server

import (
	"errors"
	"net"
	"sync"
	"sync/atomic"
)

// connections is a listener that can close what it has accepted. gRPC cannot:
// even its Stop waits two minutes for a client that has not said a word.
type connections struct {
	net.Listener
	open sync.Map // of *connection
}

type connection struct {
	net.Conn
	of    *connections
	heard atomic.Bool
}

func (l *connections) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		if errors.Is(err, net.ErrClosed) { // the drain has begun, and no other can come
			l.closeIf((*connection).silent)
		}
		return nil, err
	}
	c := &connection{Conn: conn, of: l}
	l.open.Store(c, nil)
	return c, nil
}

func (l *connections) closeIf(chosen func(*connection) bool) {
	for key := range l.open.Range {
		if c, _ := key.(*connection); chosen(c) {
			go c.Close() // TLS writes a farewell, which can block
		}
	}
}

func (c *connection) silent() bool { return !c.heard.Load() }

func (c *connection) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.heard.Store(true)
	}
	return n, err
}

func (c *connection) Close() error {
	c.of.open.Delete(c)
	return c.Conn.Close()
}
