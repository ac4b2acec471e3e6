package engine

import (
	"sync"

	"toolgate.example/toolgate/internal/stream"
)

// maxPushedBytes bounds the events that wait in one outbox.
const maxPushedBytes = 1 << 20

// An outbox has the events that other goroutines want sent on a stream.
type outbox struct {
	wake func() // nil if bytes can leave only in answer to a chunk

	mu     sync.Mutex
	events []stream.Event
	size   int
	closed bool
}

// OnPush is for a front end that can send at any time, and comes before
// Headers. After each [Response.Push], wake must see to it that
// [Response.Flush] is called. It runs on the pushing goroutine, and must not block.
func (r *Response) OnPush(wake func()) { r.outbox.wake = wake }

// PushesAtOnce reports whether a pushed event leaves without waiting for the upstream's next chunk.
func (r *Response) PushesAtOnce() bool { return r.outbox.wake != nil }

// Push queues an event for a stream of SSE. It leaves between two of the
// upstream's events, before any that are held. Any goroutine may call Push. It
// reports false if the stream has ended, or too much is queued.
func (r *Response) Push(event stream.Event) bool {
	if !r.outbox.add(event) {
		return false
	}
	if r.outbox.wake != nil {
		r.outbox.wake()
	}
	return true
}

// Flush returns what may leave though no chunk has come: pushed events, or a keep-alive that is due.
func (r *Response) Flush() Release {
	if !r.isStreaming() {
		return Release{}
	}
	r.releaseOwnBytes()
	return r.withReleased(Release{})
}

func (r *Response) releaseOwnBytes() {
	r.outbox.moveTo(r.events.gate)
	r.keepAlive()
}

func (o *outbox) add(event stream.Event) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed || o.size > maxPushedBytes {
		return false
	}
	o.events = append(o.events, event)
	o.size += len(event.Data)
	return true
}

// moveTo keeps the events that the gate cannot take yet.
func (o *outbox) moveTo(gate *stream.Gate) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.events) > 0 && gate.InsertEvent(o.events[0]) {
		o.size -= len(o.events[0].Data)
		o.events = o.events[1:]
	}
}

func (o *outbox) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	o.events = nil
}
