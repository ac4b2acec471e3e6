package wire

import (
	"sync"

	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
)

// A Turn follows what a client has received of a stream in one format, so that
// it can end the stream as the model would. Its memory is bounded, and it keeps
// no part of an event's.
type Turn interface {
	// Follow notes an event, and reports whether the turn can still be ended.
	Follow(name string, data Value) bool
	// End returns the events that end the turn normally, with text as the
	// assistant's last words. If calls were sent, the stop reason asks the client
	// to run them, since a vendor refuses a history with a call unanswered.
	//
	// It returns nil if only a part of a call was sent: the client might run that part.
	End(text string) []stream.Event
	// Clone returns a copy that can follow further events without changing this one.
	Clone() Turn
}

// A Follower is a [Turn] in the first format that a stream shows. The zero value is ready.
type Follower struct {
	format Format
	turn   Turn
	isLost bool // the turn is over, or too long to repeat
}

var eventParsers = sync.Pool{New: func() any { return new(strictjson.Parser) }}

// Follow notes an event. The format is nil if the stream has shown none yet.
func (f *Follower) Follow(format Format, event stream.Event) {
	if !f.follows(format) {
		return
	}
	if event.Data == stream.DoneMarker {
		f.isLost = true
		return
	}
	parser, _ := eventParsers.Get().(*strictjson.Parser)
	defer eventParsers.Put(parser)
	defer parser.Release()
	if data, err := parser.ParseLenient(event.Data); err == nil {
		f.isLost = !f.turn.Follow(event.Name, data)
	}
}

// End is [Turn.End]. It also returns nil if the turn is over or too long, or began in another format.
func (f *Follower) End(format Format, text string) []stream.Event {
	if !f.follows(format) {
		return nil
	}
	return f.turn.End(text)
}

// Clone is [Turn.Clone].
func (f *Follower) Clone() *Follower {
	clone := *f
	if f.turn != nil {
		clone.turn = f.turn.Clone()
	}
	return &clone
}

// follows begins the turn if this is the first format.
func (f *Follower) follows(format Format) bool {
	if format == nil {
		return false
	}
	if f.turn == nil {
		f.format = format
		f.turn = format.NewTurn()
	}
	return f.format == format && !f.isLost
}

// Remember keeps the JSON of a member that each event of a stream repeats. A
// blank one is left out: Azure opens its streams with those.
func Remember(kept *string, member Value) {
	if member.Present() && member.Raw != `""` && member.Raw != *kept {
		*kept = Detached(member).Raw
	}
}
