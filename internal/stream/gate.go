// Package stream cuts a response into events, and holds each one's bytes until
// it is told to release them. What it releases is what came, byte for byte.
package stream

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// reusedCapacity is the largest buffer that a stream keeps from one chunk to the next.
const reusedCapacity = 64 << 10

// A framer is one way to put events on the wire. An event's bytes are its frame.
type framer interface {
	// cut returns the size of the frame that data opens with, or 0 if it is
	// not whole yet. It is then given the same data again, with more behind it.
	cut(data []byte, last bool) (int, Event, error)
	// rewrite returns frame with other data in it.
	rewrite(frame []byte, data string) []byte
	// encode returns the frames of toolgate's own events. A JSON array is closed after them.
	encode(after trail, events []Event, isError bool) []byte
}

// A trail is how some bytes end. Each field is 0 if there is no such byte.
type trail struct{ last, lastVisible byte }

// followedBy is how the bytes end once others follow them.
func (t trail) followedBy(next trail) trail {
	if next.last != 0 {
		t.last = next.last
	}
	if next.lastVisible != 0 {
		t.lastVisible = next.lastVisible
	}
	return t
}

func trailOf(data []byte) trail {
	var t trail
	for _, c := range slices.Backward(data) {
		if t.last == 0 {
			t.last = c
		}
		if strings.IndexByte(whitespace, c) < 0 {
			t.lastVisible = c
			break
		}
	}
	return t
}

// A Gate follows one response. Write gives it a chunk, and Next cuts a frame
// from it. Each frame then needs one of Hold, Release, PassAhead and Drop.
// Take returns what has been released.
type Gate struct {
	framer      framer // nil until the first bytes tell
	mayBeOpaque bool
	expectsBulk bool
	bulkOver    int // 0 if no value is bulk by its size

	input         []byte // not yet cut into frames
	inputIsShared bool   // with the caller's chunk, or with frames
	inputHasEnded bool
	hasFrames     bool
	opensWithMark bool // a byte order mark

	frame         []byte // from the last Next
	held          Spool
	heldTrail     trail
	released      Spool // and not yet taken
	releasedTrail trail
	releases      int
	transcript    *Spool // nil unless one is kept
}

// New makes a Gate for a kind of body. If mayBeOpaque, one that has no label
// and does not open as events do is a file, and holds no events.
func New(kind Media, mayBeOpaque bool) *Gate {
	g := &Gate{mayBeOpaque: mayBeOpaque && kind == MediaOther}
	switch kind {
	case MediaSSE:
		g.framer = &sse{}
	case MediaAWS:
		g.framer = &aws{}
	default:
	}
	return g
}

// ExpectBulk says that plain JSON should hold no call, and is not to be held.
func (g *Gate) ExpectBulk() { g.expectsBulk = true }

// ExpectBulkOver is [Gate.ExpectBulk] from the first value that is larger than size.
func (g *Gate) ExpectBulkOver(size int) { g.bulkOver = size }

// Write adds the next bytes. The Gate reads chunk until Next reports false.
func (g *Gate) Write(chunk []byte, last bool) {
	g.inputHasEnded = last
	if len(g.input) == 0 {
		g.input = slices.Clip(chunk)
		g.inputIsShared = true
		return
	}
	g.input = append(g.input, chunk...)
}

// Next cuts the next frame, and returns its event, which may be empty. It
// reports false if no frame is whole.
func (g *Gate) Next() (Event, bool, error) {
	g.frame = nil
	size, event, err := g.cut()
	if size == 0 {
		g.keepInput()
		return event, false, err
	}
	g.frame = g.input[:size]
	g.input = g.input[size:]
	g.inputIsShared = true
	if !g.hasFrames {
		g.hasFrames = true
		g.opensWithMark = bytes.HasPrefix(g.frame, []byte(byteOrderMark))
	}
	if g.isPartOfFile(event, err) {
		return Event{}, true, nil
	}
	return event, true, err
}

func (g *Gate) cut() (int, Event, error) {
	if g.framer == nil {
		g.framer = sniff(g.input, g.inputHasEnded, g.mayBeOpaque)
		plain, isJSON := g.framer.(*values)
		if isJSON && g.expectsBulk {
			g.framer = &bulk{values: *plain}
		}
	}
	if g.framer == nil || len(g.input) == 0 {
		return 0, Event{}, nil
	}
	size, event, err := g.framer.cut(g.input, g.inputHasEnded)
	plain, isJSON := g.framer.(*values)
	isTooLarge := len(event.Data) > g.bulkOver || (size == 0 && len(g.input) > g.bulkOver)
	if isJSON && isTooLarge && g.bulkOver > 0 && g.held.Len() == 0 {
		g.expectsBulk = true
		g.framer = &bulk{values: values{isArray: plain.isArray}}
		return g.cut()
	}
	return size, event, err
}

// keepInput copies the start of a frame out of memory that is not its own.
func (g *Gate) keepInput() {
	if g.inputIsShared {
		g.input = append([]byte(nil), g.input...)
		g.inputIsShared = false
	}
}

// isPartOfFile reports whether the frame is from a file that only opens as JSON or SSE does.
func (g *Gate) isPartOfFile(event Event, err error) bool {
	if !g.mayBeOpaque || g.Framing() == AWS {
		return false
	}
	isBroken := err != nil || (strings.Contains(event.Data, "{") && !json.Valid([]byte(event.Data)))
	if !isBroken {
		return false
	}
	return bytes.IndexByte(g.frame, '"') < 0 || !MayHoldCall(string(g.frame))
}

// Rewrite gives the frame other data.
func (g *Gate) Rewrite(data string) { g.frame = g.framer.rewrite(g.frame, data) }

// Hold puts the frame behind those that are held.
func (g *Gate) Hold() {
	g.held.Append(g.frame)
	g.heldTrail = g.heldTrail.followedBy(trailOf(g.frame))
	g.frame = nil
}

// Release lets the held frames go, and then the frame.
func (g *Gate) Release() {
	g.releases++
	if g.held.Len() > 0 {
		g.transcribeHeld()
		g.released.moveFrom(&g.held)
		g.releasedTrail = g.releasedTrail.followedBy(g.heldTrail)
		g.heldTrail = trail{}
	}
	g.release(g.frame)
	g.frame = nil
}

// PassAhead lets the frame go before those that are held. Where that would
// change how a client reads them, it holds the frame.
func (g *Gate) PassAhead() {
	if g.held.Len() > 0 && !g.canInsert() {
		g.Hold()
		return
	}
	g.release(g.frame)
	g.frame = nil
}

// Drop discards the frame.
func (g *Gate) Drop() { g.frame = nil }

// DropHeld discards the frames that are held.
func (g *Gate) DropHeld() {
	g.held = Spool{}
	g.heldTrail = trail{}
}

// Insert releases bytes that did not come from the upstream, before the frames
// that are held. It reports false where that would change how a client reads them.
func (g *Gate) Insert(data []byte) bool {
	if !g.canInsert() {
		return false
	}
	g.release(data)
	return true
}

// InsertEvent is [Gate.Insert] for one event of SSE.
func (g *Gate) InsertEvent(event Event) bool {
	return g.Framing() == SSE && g.Insert(g.framer.encode(g.releasedTrail, []Event{event}, false))
}

func (g *Gate) canInsert() bool {
	last := g.releasedTrail.last
	switch {
	case g.inputHasEnded && len(g.input) == 0 && g.frame == nil:
		return false
	case g.Framing() == AWS:
		return true
	case g.Framing() == Opaque || g.expectsBulk: // these leave in mid-value
		return false
	case last == 0: // a byte order mark counts only at the very start
		return g.hasFrames && !g.opensWithMark
	default: // a line feed would join a carriage return before it
		return last != '\r'
	}
}

// End drops all that is not released, and ends the stream with events.
func (g *Gate) End(events []Event, isError bool) {
	if g.framer == nil {
		g.framer = &values{}
	}
	if g.Framing() != SSE { // elsewhere clients take every event for JSON
		events = slices.DeleteFunc(events, func(event Event) bool { return event.Data == DoneMarker })
	}
	g.Close()
	g.release(g.framer.encode(g.releasedTrail, events, isError))
}

// Close drops all that is not released.
func (g *Gate) Close() {
	g.DropHeld()
	g.frame = nil
	g.input = nil
	g.transcript = nil
	g.inputHasEnded = true
}

func (g *Gate) release(data []byte) {
	g.released.write(data)
	g.transcribe(data)
	g.releasedTrail = g.releasedTrail.followedBy(trailOf(data))
}

// Take returns what has been released since the last Take. It is valid until
// more is released.
func (g *Gate) Take() Spool {
	taken := g.released
	g.released = Spool{}
	if cap(taken.tail) <= reusedCapacity {
		g.released.tail = taken.tail[:0]
	}
	return taken
}

// HasReleased reports whether Take has any bytes to return.
func (g *Gate) HasReleased() bool { return g.released.Len() > 0 }

// Releases counts the calls of Release. While it stays the same, no frame that was held has left.
func (g *Gate) Releases() int { return g.releases }

// Held counts the bytes of the frames that are held.
func (g *Gate) Held() int { return g.held.Len() }

// Partial counts the bytes of a frame that is not whole yet.
func (g *Gate) Partial() int { return len(g.input) }

// Size is the memory that held frames and a partial one take.
func (g *Gate) Size() int { return g.held.Size() + len(g.input) }

// Framing is that of the body, as far as it has come.
func (g *Gate) Framing() Framing {
	switch framer := g.framer.(type) {
	case *sse:
		return SSE
	case *aws:
		return AWS
	case opaque:
		return Opaque
	case *values:
		if framer.isArray {
			return JSONArray
		}
	}
	return JSON
}
