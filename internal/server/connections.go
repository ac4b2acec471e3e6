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
	listener *connections
	heard    atomic.Bool // the client has sent a byte
}

func (l *connections) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if errors.Is(err, net.ErrClosed) { // the drain has begun, and no other can come
		l.closeIf((*connection).silent)
	}
	if err != nil {
		return nil, err
	}
	c := &connection{Conn: conn, listener: l}
	l.open.Store(c, nil)
	return c, nil
}

func (l *connections) closeIf(chosen func(*connection) bool) {
	for key := range l.open.Range {
		c, _ := key.(*connection)
		if chosen(c) {
			go c.Close() // TLS writes a farewell, which can block
		}
	}
}

func (l *connections) closeAll() { l.closeIf(func(*connection) bool { return true }) }

func (c *connection) silent() bool { return !c.heard.Load() }

func (c *connection) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.heard.Store(true)
	}
	return n, err
}

func (c *connection) Close() error {
	c.listener.open.Delete(c)
	return c.Conn.Close()
}
