package differential_test

import (
	"bytes"
	"encoding/base64"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"
)

// A wire is how an API puts events in a body. In each list of ways to write an
// event, the first is the usual one.
type wire struct {
	contentType string
	write       func(out []byte, e event) []byte
}

var (
	overSSE    = wire{"text/event-stream", appendSSE}
	overLines  = wire{"application/x-ndjson", appendLine}
	overFrames = wire{"application/vnd.amazon.eventstream", appendFrame}
	overChunks = wire{"application/vnd.amazon.eventstream", appendChunk}
)

func (w wire) written(all []event) (out []byte) {
	for _, e := range all {
		out = w.write(out, e)
	}
	return out
}

func way[T any](e event, ways []T) T { return ways[e.framing%len(ways)] }

var sseWays = []string{
	"%sdata: %s\n\n", "%sdata:%s\r\n\r\n", "%sdata: %s\r\r", "%sdata: %s\n", "%sdata: %s\n\r", "%sdata: %s\n \n",
	"%[1]sdata:\ndata: %[2]s\n\n", "data: %[2]s\n%[1]s\n", "%s\ndata: %s\n\n", "%s: note\rdata: %s\n\n",
	"\ufeff%sdata: %s\n\n", "%s data: %s\n\n", "%sData: %s\n\n", "%s%s\n\n", "%sevent: ping\ndata: %s\n\n",
	"%sevent\ndata: %s\n\n", "%sdata: [%s]\n\n", "%sdata: %s\n\ndata: [DONE]\n\n", "%sid: 1\nretry: 1\ndata: %s\n\n",
	":\r\n%sdata: %s\n\n", ": note\n\n%sdata: %s\n\n", "%s: data: %s\n\n", ": data: %[2]s\n%[1]s\n", "%sid: data: %s\n\n", "%sevent: data: %s\n\n",
}

func appendSSE(out []byte, e event) []byte {
	if e.name != "" {
		e.name = "event: " + e.name + "\n"
	}
	return fmt.Appendf(out, way(e, sseWays), e.name, e.data)
}

var lineWays = []string{"%s\n", "%s\r\n", "%s\r", "%s", "%s\n\n", " %s \n", "\ufeff%s\n", "[%s]\n", "%s,\n", "data: %s\n\n", "\"\n%s\n", "null\n%s\n"}

func appendLine(out []byte, e event) []byte { return fmt.Appendf(out, way(e, lineWays), e.data) }

// frameWays give a frame's headers, as names and values, for the event's name.
var frameWays = []func(name string) []string{
	func(name string) []string { return []string{":message-type", "event", ":event-type", name} },
	func(name string) []string { return []string{":event-type", name} },
	func(name string) []string { return []string{":message-type", "event", ":Event-Type", name} },
	func(name string) []string { return []string{":message-type", "exception", ":event-type", name} },
	func(name string) []string { return []string{":message-type", "event", ":exception-type", name} },
	func(name string) []string {
		return []string{":message-type", "event", ":event-type", name, ":exception-type", "throttlingException"}
	},
	func(name string) []string {
		return []string{":message-type", "event", ":event-type", "metadata", ":event-type", name}
	},
	func(name string) []string {
		return []string{":message-type", "event", ":event-type", name, ":event-type", "metadata"}
	},
}

func appendFrame(out []byte, e event) []byte {
	message := eventstream.Message{Payload: []byte(e.data.String())}
	headers := way(e, frameWays)(e.name)
	for i := 0; i < len(headers); i += 2 {
		message.Headers = append(message.Headers, eventstream.Header{Name: headers[i], Value: eventstream.StringValue(headers[i+1])})
	}
	buffer := bytes.NewBuffer(out)
	_ = eventstream.NewEncoder().Encode(buffer, message) // A buffer takes every write.
	return buffer.Bytes()
}

// chunkWays are InvokeModel's. e30= is {}.
var chunkWays = []struct{ name, payload string }{
	{"chunk", `{"bytes":"%s"}`}, {"chunk", `{"p":"abc","bytes":"%s"}`}, {"Chunk", `{"bytes":"%s"}`}, {"metadata", `{"bytes":"%s"}`},
	{"chunk", `{"Bytes":"%s"}`}, {"chunk", `{"bytes":"e30=","bytes":"%s"}`}, {"chunk", `{"bytes":"%s","bytes":"e30="}`},
	{"chunk", `{"bytes":"\n%s"}`}, {"chunk", `[{"bytes":"%s"}]`}, {"chunk", `{"b\u0079tes":"%s"}`}, {"chunk", ""}, {"metadata", ""},
}

func appendChunk(out []byte, e event) []byte {
	chunk := way(e, chunkWays)
	payload := e.data
	if chunk.payload != "" {
		payload = &node{text: fmt.Sprintf(chunk.payload, base64.StdEncoding.EncodeToString([]byte(e.data.String())))}
	}
	return appendFrame(out, event{name: chunk.name, data: payload})
}
