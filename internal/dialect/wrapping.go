package dialect

import (
	"encoding/base64"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// A Wrapping is how a Bedrock stream carries the model's events. InvokeModel
// puts each in base64 inside a "chunk", and Nova puts it under its name too.
type Wrapping struct{ chunked, named bool }

var converseEvents = [...]string{"messageStart", "contentBlockStart", "contentBlockDelta", "contentBlockStop", "messageStop", "metadata"}

// Unwrap returns the model's own event, and learns the wrapping from it.
func (w *Wrapping) Unwrap(event Event) (Event, error) {
	if !strictjson.SameKey(event.Name, "chunk") {
		return event, nil
	}
	var c cursor
	decoded, err := base64.StdEncoding.DecodeString(c.get(c.parse(event.Data), "bytes").Text())
	if err != nil || c.fault != nil {
		return Event{}, Unreadable("a chunk does not hold base64 under one key, bytes")
	}
	w.chunked = true
	event = Event{Data: string(decoded)}
	inner, err := strictjson.ParseString(event.Data)
	if err != nil && !strings.HasPrefix(strings.TrimSpace(event.Data), "{") {
		return Event{}, nil // an agent's prose
	}
	for _, name := range converseEvents {
		if member := c.get(inner, name); member.IsObject() && (name != "metadata" || w.named) {
			if event.Name != "" {
				return Event{}, Unreadable("a chunk holds two events")
			}
			w.named = true
			event = Event{Name: name, Data: member.Raw}
		}
	}
	return event, c.unreadable()
}

// Wrap undoes Unwrap.
func (w *Wrapping) Wrap(event Event) Event {
	if w.named {
		event.Data = "{" + strictjson.Quote(event.Name) + ":" + event.Data + "}"
	}
	if w.chunked {
		return Event{Name: "chunk", Data: `{"bytes":"` + base64.StdEncoding.EncodeToString([]byte(event.Data)) + `"}`}
	}
	return event
}
