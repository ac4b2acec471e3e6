package stream

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"

	"github.com/aws/smithy-go/eventstream"

	"toolgate.example/toolgate/internal/tool"
)

// A frame opens with two lengths and their checksum.
const (
	lengthSize  = 4
	preludeSize = 12
)

func opensAsAWS(data []byte) bool {
	const lengths = 2 * lengthSize
	if len(data) < preludeSize {
		return false
	}
	return crc32.ChecksumIEEE(data[:lengths]) == binary.BigEndian.Uint32(data[lengths:])
}

// aws is the binary framing of AWS's event streams.
type aws struct{}

func (*aws) cut(data []byte, last bool) (int, Event, error) {
	isWhole := len(data) >= lengthSize && len(data) >= int(binary.BigEndian.Uint32(data))
	if !isWhole && last {
		return 0, Event{}, tool.Unreadable("it ends in the middle of a frame")
	}
	if !isWhole {
		return 0, Event{}, nil
	}
	frame := data[:binary.BigEndian.Uint32(data)]
	message, err := eventstream.NewDecoder().Decode(bytes.NewReader(frame), nil)
	if err != nil {
		return 0, Event{}, tool.Unreadable("a frame of the event stream is damaged")
	}
	event := Event{Data: string(message.Payload)}
	if name := message.Headers.Get(":event-type"); name != nil {
		event.Name = name.String()
	} else if message.Headers.Get(":exception-type") != nil {
		event.Name = ExceptionEvent
	}
	return len(frame), event, nil
}

// rewrite is never needed: MCP does not come in this framing, and [Gate.Reframe] encodes anew.
func (*aws) rewrite([]byte, string) []byte { return nil }

func (*aws) encode(_ trail, events []Event, isError bool) []byte {
	var out bytes.Buffer
	kind := "event"
	if isError {
		kind = "exception"
	}
	for _, event := range events {
		message := eventstream.Message{Payload: []byte(event.Data)}
		message.Headers.Set(":message-type", eventstream.StringValue(kind))
		message.Headers.Set(":"+kind+"-type", eventstream.StringValue(event.Name))
		message.Headers.Set(":content-type", eventstream.StringValue("application/json"))
		_ = eventstream.NewEncoder().Encode(&out, message) // a buffer takes every write
	}
	return out.Bytes()
}
