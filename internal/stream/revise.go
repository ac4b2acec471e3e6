package stream

import "iter"

// maxTranscript bounds the memory of a transcript, which is compressed.
const maxTranscript = 4 << 20

// A Frame is an event with its bytes.
type Frame struct {
	Event
	Bytes []byte
}

// KeepTranscript has the Gate keep a copy of all that it releases from now on.
func (g *Gate) KeepTranscript() { g.transcript = new(Spool) }

// TakeTranscript returns that copy, and keeps no more. It returns nil if the copy grew too large.
func (g *Gate) TakeTranscript() *Spool {
	transcript := g.transcript
	g.transcript = nil
	return transcript
}

// TranscriptSize is the memory that the transcript takes.
func (g *Gate) TranscriptSize() int {
	if g.transcript == nil {
		return 0
	}
	return g.transcript.Size()
}

func (g *Gate) transcribe(data []byte) {
	if g.transcript == nil {
		return
	}
	g.transcript.Append(data)
	if g.transcript.Size() > maxTranscript {
		g.transcript = nil
	}
}

func (g *Gate) transcribeHeld() {
	if g.transcript == nil {
		return
	}
	for piece := range g.held.Pieces() {
		g.transcribe(piece)
	}
}

// Held frames can be revised before they leave: Unreleased gives them, Frames
// cuts them again, Reframe writes those that change, and ReplaceHeld takes them back.

// Unreleased holds the present frame, and returns all that is held.
func (g *Gate) Unreleased() *Spool {
	g.Hold()
	return &g.held
}

// Frames cuts whole frames of this Gate's framing. A frame is valid until the next one.
func (g *Gate) Frames(frames *Spool) iter.Seq2[Frame, error] {
	return func(yield func(Frame, error) bool) {
		cutter := Gate{framer: newFramer(g.Framing())}
		left := frames.Len()
		for piece := range frames.Pieces() {
			left -= len(piece)
			cutter.Write(piece, left == 0)
			if !cutter.yieldFrames(yield) {
				return
			}
		}
	}
}

// yieldFrames yields the frames that are whole, and reports whether to go on.
func (g *Gate) yieldFrames(yield func(Frame, error) bool) bool {
	for {
		event, isWhole, err := g.Next()
		if err == nil && !isWhole {
			return true
		}
		if !yield(Frame{Event: event, Bytes: g.frame}, err) || err != nil {
			return false
		}
	}
}

func newFramer(framing Framing) framer {
	switch framing {
	case SSE:
		return &sse{}
	case AWS:
		return &aws{}
	default:
		return &values{isArray: framing == JSONArray}
	}
}

// Reframe returns the bytes of events that take a frame's place. It reports
// false if they would upset the commas of an array.
func (g *Gate) Reframe(frame Frame, events []Event) ([]byte, bool) {
	isSameEvent := len(events) == 1 && events[0].Name == frame.Name
	switch {
	case isSameEvent && g.Framing() != AWS:
		return g.framer.rewrite(frame.Bytes, events[0].Data), true
	case g.Framing() == JSONArray:
		return nil, false
	default:
		return g.framer.encode(trail{}, events, false), true
	}
}

// ReplaceHeld holds other frames in place of those that are held.
func (g *Gate) ReplaceHeld(frames *Spool) {
	g.DropHeld()
	g.held = *frames
	for piece := range frames.Pieces() {
		g.heldTrail = g.heldTrail.followedBy(trailOf(piece))
	}
}
