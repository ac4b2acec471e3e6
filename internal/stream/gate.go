// Package stream cuts a response into events, and keeps each one's bytes
// back until it is told to release them. What it releases is what came, in the
// order in which it came.
package stream

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// keptCapacity is the buffer that a stream keeps between two large events.
const keptCapacity = 64 << 10

// A framing is one way to put events on the wire.
type framing interface {
	// cut returns the size of the frame that data opens with, or 0 if it is
	// not whole yet. It is then given the same data again, with more behind it.
	cut(data []byte, last bool) (int, Event, error)
	// rewrite returns frame with other data in it.
	rewrite(frame []byte, data string) []byte
	// ending returns the stream's last frames.
	ending(after sent, events []Event, isError bool) []byte
}

// sent is how the released bytes end. Each field is 0 if there is no such byte.
type sent struct{ last, lastVisible byte }

// A Gate follows one response. Its buffer has three parts: released, held, and
// not yet a whole frame.
type Gate struct {
	framing     framing // nil until the first bytes tell
	mayBeOpaque bool
	expectsBulk bool
	buffer      []byte
	taken       int // released, and given out
	released    int
	frameStart  int // of the last frame
	framed      int
	last        bool
	sent        sent
}

// New makes a Gate for a kind of body. If mayBeOpaque, one that has no label
// and does not open as events do is a file, and holds no events.
func New(kind Media, mayBeOpaque bool) *Gate {
	g := &Gate{mayBeOpaque: mayBeOpaque && kind == MediaOther}
	switch kind {
	case MediaSSE:
		g.framing = &sse{}
	case MediaAWS:
		g.framing = &aws{}
	default:
	}
	return g
}

// ExpectBulk says that plain JSON should hold no call, and is not to be held.
func (g *Gate) ExpectBulk() { g.expectsBulk = true }

// Write adds the next bytes. It makes those from Take invalid.
func (g *Gate) Write(chunk []byte, last bool) {
	if rest := g.buffer[g.taken:]; g.taken > 0 {
		if cap(g.buffer) > keptCapacity {
			g.buffer = nil
		}
		g.buffer = append(g.buffer[:0], rest...)
		g.released = g.released - g.taken
		g.framed = g.framed - g.taken
		g.taken = 0
	}
	g.buffer = append(g.buffer, chunk...)
	g.last = last
}

// Next holds the next frame, and returns its event, which may be empty. It
// reports false if no frame is whole.
func (g *Gate) Next() (event Event, whole bool, fault error) {
	data := g.buffer[g.framed:]
	if g.framing == nil {
		g.framing = sniff(data, g.last, g.mayBeOpaque)
		if plain, isJSON := g.framing.(*values); isJSON && g.expectsBulk {
			g.framing = &bulk{values: *plain}
		}
	}
	if g.framing == nil || len(data) == 0 {
		return event, false, nil
	}
	size, event, fault := g.framing.cut(data, g.last)
	g.frameStart = g.framed
	g.framed = g.framed + size
	if g.mayBeOpaque && g.Framing() != AWS && (fault != nil || isBrokenJSON(event.Data)) && isProse(data[:size]) {
		event = Event{}
		fault = nil // a file that only opens as JSON or SSE does
	}
	return event, size > 0, fault
}

func isBrokenJSON(data string) bool {
	return strings.Contains(data, "{") && !json.Valid([]byte(data))
}

func isProse(frame []byte) bool {
	return bytes.IndexByte(frame, '"') < 0 || !MayHoldCall(string(frame))
}

// Rewrite gives the frame from the last Next other data.
func (g *Gate) Rewrite(data string) {
	frame := g.framing.rewrite(g.buffer[g.frameStart:g.framed], data)
	g.buffer = append(g.buffer[:g.frameStart], append(frame, g.buffer[g.framed:]...)...)
	g.framed = g.frameStart + len(frame)
}

// Release lets every held frame go.
func (g *Gate) Release() {
	frames := g.buffer[g.released:g.framed]
	if len(frames) > 0 {
		g.sent.last = frames[len(frames)-1]
	}
	if visible := bytes.TrimRight(frames, whitespace); len(visible) > 0 {
		g.sent.lastVisible = visible[len(visible)-1]
	}
	g.released = g.framed
}

// EndWithLast drops all that is not released, but for the frame from the last Next.
func (g *Gate) EndWithLast() {
	g.buffer = append(g.buffer[:g.released], g.buffer[g.frameStart:g.framed]...)
	g.released = len(g.buffer)
	g.framed = len(g.buffer)
}

// End drops all that is not released, and ends the stream with events.
func (g *Gate) End(events []Event, isError bool) {
	if g.framing == nil {
		g.framing = &values{}
	}
	if _, isSSE := g.framing.(*sse); !isSSE { // elsewhere clients take every event for JSON
		events = slices.DeleteFunc(events, func(event Event) bool { return event.Data == DoneMarker })
	}
	g.buffer = append(g.buffer[:g.released], g.framing.ending(g.sent, events, isError)...)
	g.released = len(g.buffer)
	g.framed = len(g.buffer)
}

// Take returns what has been released since the last Take.
func (g *Gate) Take() []byte {
	out := g.buffer[g.taken:g.released]
	g.taken = g.released
	return out
}

// Held counts the bytes that wait.
func (g *Gate) Held() int { return len(g.buffer) - g.released }

// Framing is that of the body, as far as it has come.
func (g *Gate) Framing() Framing {
	switch framing := g.framing.(type) {
	case *sse:
		return SSE
	case *aws:
		return AWS
	case opaque:
		return Opaque
	case *values:
		if framing.isArray {
			return JSONArray
		}
	}
	return JSON
}
