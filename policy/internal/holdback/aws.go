package holdback

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"

	"github.com/aws/smithy-go/eventstream"

	"toolgate.example/toolgate/internal/dialect"
)

// A frame opens with two lengths and their checksum.
const (
	lengthSize  = 4
	preludeSize = 12
)

const chunkFrame = "chunk"

func opensAsAWS(data []byte) bool {
	const lengths = 2 * lengthSize
	return len(data) >= preludeSize && crc32.ChecksumIEEE(data[:lengths]) == binary.BigEndian.Uint32(data[lengths:])
}

// aws is Bedrock's binary framing.
type aws struct {
	wrapping  dialect.Wrapping
	hasChunks bool // it is InvokeModel's, whose clients skip a frame of any other name
}

func (a *aws) cut(data []byte, last bool) (int, dialect.Event, *dialect.Fault) {
	if len(data) < lengthSize || len(data) < int(binary.BigEndian.Uint32(data)) {
		if last {
			return 0, dialect.Event{}, dialect.Unreadable("it ends in the middle of a frame")
		}
		return 0, dialect.Event{}, nil
	}
	frame := data[:binary.BigEndian.Uint32(data)]
	message, err := eventstream.NewDecoder().Decode(bytes.NewReader(frame), nil)
	if err != nil {
		return 0, dialect.Event{}, dialect.Unreadable("a frame of the event stream is damaged")
	}
	event := dialect.Event{Data: string(message.Payload)}
	if name := message.Headers.Get(":event-type"); name != nil {
		event.Name = name.String()
	} else if message.Headers.Get(":exception-type") != nil {
		event.Name = dialect.ExceptionEvent
	}
	name := event.Name
	event, fault := a.wrapping.Unwrap(event)
	a.hasChunks = a.hasChunks || name == chunkFrame
	event.Name = cmp.Or(event.Name, name)
	event.Irregular = name == "" || (a.hasChunks && name != chunkFrame)
	return len(frame), event, fault
}

// rewrite is for MCP, which never comes in this framing.
func (*aws) rewrite([]byte, string) []byte { return nil }

func (a *aws) ending(_ sent, events []dialect.Event, isError bool) []byte {
	var out bytes.Buffer
	for _, event := range events {
		kind := "exception"
		if !isError {
			kind = "event"
			event = a.wrapping.Wrap(event)
		}
		message := eventstream.Message{Payload: []byte(event.Data)}
		message.Headers.Set(":message-type", eventstream.StringValue(kind))
		message.Headers.Set(":"+kind+"-type", eventstream.StringValue(event.Name))
		message.Headers.Set(":content-type", eventstream.StringValue("application/json"))
		_ = eventstream.NewEncoder().Encode(&out, message) // a buffer takes every write
	}
	return out.Bytes()
}
