package proxy

import (
	"errors"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"toolgate.example/toolgate/policy/decision"
)

// maxWrite is how much a client must take within its timeout.
const maxWrite = 64 << 10

// A client is the way back to the caller. It ends one that stops reading.
// Errors from deadlines are ignored: a server's own writer always has them.
type client struct {
	w        http.ResponseWriter
	control  *http.ResponseController
	timeout  time.Duration
	stall    watchdog // runs during a write
	hijacked bool

	mu       sync.Mutex
	finished bool // the handler has returned, so the writer may be in other use
}

func newClient(w http.ResponseWriter, timeout time.Duration) *client {
	c := &client{w: w, control: http.NewResponseController(w), timeout: timeout}
	// On HTTP/2 a deadline would also end a stream that is only quiet.
	c.stall = watchdog{timeout: timeout, act: c.interrupt}
	return c
}

// writeHeader sends no header that has a nil value, and lets the server guess no content type.
func (c *client) writeHeader(status int, header http.Header) {
	out := c.w.Header()
	out["Content-Type"] = nil
	maps.Copy(out, header)
	c.w.WriteHeader(status)
}

func (c *client) write(data []byte) error {
	for piece := range slices.Chunk(data, maxWrite) {
		c.stall.start()
		_, err := c.w.Write(piece)
		c.stall.stop()
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *client) flush() error {
	c.stall.start()
	defer c.stall.stop()
	return c.control.Flush()
}

// interrupt makes a write that is under way fail.
func (c *client) interrupt() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.finished {
		_ = c.control.SetWriteDeadline(time.Unix(1, 0))
	}
}

// setReadDeadline reports false once the handler has returned. The transport may read a body for longer.
func (c *client) setReadDeadline(deadline time.Time) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.finished {
		_ = c.control.SetReadDeadline(deadline)
	}
	return !c.finished
}

// finish bounds the write of what the server still has in its buffer.
func (c *client) finish() {
	c.stall.close()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.finished = true
	if !c.hijacked {
		_ = c.control.SetWriteDeadline(time.Now().Add(c.timeout))
	}
}

// reply sends a response of toolgate's own.
func (c *client) reply(reply *decision.Reply) {
	c.w.Header().Set("Content-Length", strconv.Itoa(len(reply.Body)))
	c.writeHeader(reply.Status, reply.Header)
	_ = c.write([]byte(reply.Body)) // fails only if the client has gone
}

// hangUp answers a request whose body did not come whole.
func (c *client) hangUp(err error) {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		http.Error(c.w, "toolgate: the request's body came too slowly; send it again, or raise --client-timeout", http.StatusRequestTimeout)
		return
	}
	http.Error(c.w, "toolgate: the request's body broke off; send it again", http.StatusBadRequest)
}
