// Package socket makes connections that cost less CPU for each small read and write.
//
// A replica that relays streams is idle between two events. The first ordinary
// system call after that wakes the Go runtime's monitor thread, in case the call
// blocks, and the thread's waking and sleeping cost as much as the call. A
// socket of Go's never blocks, so here it is called without telling the runtime.
package socket

import (
	"context"
	"net"
)

// A Listener accepts such connections.
type Listener struct{ net.Listener }

// Accept implements [net.Listener].
func (l Listener) Accept() (net.Conn, error) { return direct(l.Listener.Accept()) }

// A Dialer makes such connections.
type Dialer struct{ net.Dialer }

// DialContext is that of [net.Dialer].
func (d *Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return direct(d.Dialer.DialContext(ctx, network, address))
}
