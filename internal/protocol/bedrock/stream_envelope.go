package bedrock

import (
	"cmp"
	"encoding/base64"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

const chunkEvent = "chunk"

// An envelope is how a Bedrock stream carries the model's events. Converse sends
// them as they are. InvokeModel puts each in base64 inside a "chunk", and Nova
// puts it under its name as well.
type envelope struct {
	isChunked bool
	isNamed   bool
	sawChunk  bool // with exactly that name, as AWS's SDKs want it
}

func (*envelope) Framing() stream.Framing { return stream.AWS }

func (*envelope) ErrorEvents(denial *wire.Denial) []stream.Event {
	return Converse{}.ErrorEvents(denial)
}

// Unwrap also learns the wrapping.
func (e *envelope) Unwrap(frame stream.Event) (stream.Event, error) {
	e.sawChunk = e.sawChunk || frame.Name == chunkEvent
	event := frame
	if strictjson.SameKey(frame.Name, chunkEvent) {
		var err error
		event, err = e.openChunk(frame.Data)
		if err != nil {
			return stream.Event{}, err
		}
	}
	event.Name = cmp.Or(event.Name, frame.Name)
	// The SDKs skip a frame with no name, and in a stream of chunks any other frame.
	event.Irregular = frame.Name == "" || (e.sawChunk && frame.Name != chunkEvent)
	return event, nil
}

func (e *envelope) openChunk(chunk string) (stream.Event, error) {
	var cursor wire.Cursor
	decoded, err := base64.StdEncoding.DecodeString(cursor.Get(cursor.Parse(chunk), "bytes").Text())
	if err != nil || cursor.Err() != nil {
		return stream.Event{}, tool.Unreadable("a chunk does not hold base64 under one key, bytes")
	}
	e.isChunked = true
	event := stream.Event{Data: string(decoded)}
	inner, err := strictjson.ParseLenient(event.Data)
	if err != nil && !strings.HasPrefix(strings.TrimSpace(event.Data), "{") {
		return stream.Event{}, nil // an agent's prose
	}
	for _, name := range converseEvents {
		member := cursor.Get(inner, name)
		isOtherMetadata := name == "metadata" && !e.isNamed // other models have this key too
		if !member.IsObject() || isOtherMetadata {
			continue
		}
		if event.Name != "" {
			return stream.Event{}, tool.Unreadable("a chunk holds two events")
		}
		e.isNamed = true
		event = stream.Event{Name: name, Data: member.Raw}
	}
	return event, cursor.Unreadable()
}

func (e *envelope) Wrap(event stream.Event) stream.Event {
	if e.isNamed {
		event.Data = "{" + strictjson.Quote(event.Name) + ":" + event.Data + "}"
	}
	if !e.isChunked {
		return event
	}
	return wire.Eventf(chunkEvent, `{"bytes":"%s"}`, base64.StdEncoding.EncodeToString([]byte(event.Data)))
}
