package reply

import (
	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/strictjson"
)

// A Turn follows what a client has received of a stream, so that it can end
// the stream as the model would. The zero value is ready, and its memory is
// bounded.
type Turn struct {
	format   dialect.Format
	follower follower
	lost     bool
}

// A follower is a Turn for one format.
type follower interface {
	// sent reports whether the turn can still be ended.
	sent(name string, data strictjson.Value) bool
	end(text string) []dialect.Event
}

// Sent notes an event that the client has been given. It keeps no part of the
// event's memory.
func (t *Turn) Sent(format dialect.Format, event dialect.Event) {
	if !t.follows(format) {
		return
	}
	if event.Data == dialect.DoneMarker {
		t.lost = true
	} else if data, err := strictjson.ParseString(event.Data); err == nil {
		t.lost = !t.follower.sent(event.Name, data)
	}
}

// End returns the events that end the turn normally, with text as the
// assistant's last words. If calls were sent, the stop reason asks the client
// to run them, since a vendor refuses a history with a call unanswered.
//
// It returns nil if the turn is over already, is too long to repeat, or has a
// call of which only a part was sent: the client might run that part.
func (t *Turn) End(format dialect.Format, text string) []dialect.Event {
	if !t.follows(format) {
		return nil
	}
	return t.follower.end(text)
}

func (t *Turn) follows(format dialect.Format) bool {
	if t.follower == nil {
		t.format = format
		t.follower = newFollower(format)
	}
	return t.follower != nil && t.format == format && !t.lost
}

func newFollower(format dialect.Format) follower {
	switch format {
	case dialect.FormatChat:
		return &chatTurn{}
	case dialect.FormatGemini:
		return &geminiTurn{}
	case dialect.FormatOllama:
		return &ollamaTurn{}
	case dialect.FormatResponses:
		return &responsesTurn{}
	case dialect.FormatAnthropic:
		return &anthropicTurn{}
	case dialect.FormatConverse:
		return &converseTurn{}
	case dialect.FormatCohere:
		return &cohereTurn{}
	case dialect.FormatInteractions:
		return &interactionsTurn{}
	default:
		return nil
	}
}

// paragraph sets text apart from earlier text to which a client will join it.
func paragraph(afterText bool, text string) string {
	if afterText {
		return "\n\n" + text
	}
	return text
}
