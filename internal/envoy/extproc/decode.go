package extproc

import (
	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// The numbers of fields in a ProcessingRequest.
const (
	responseBodyField    = 5
	metadataContextField = 8
)

// decode leaves the metadata out of a chunk of a response. Envoy sends it again
// with every chunk, and decoding it cost more than judging the chunk.
func decode(encoded []byte) (*procv3.ProcessingRequest, error) {
	message := new(procv3.ProcessingRequest)
	chunk, isChunk := responseChunk(encoded)
	if !isChunk {
		return message, proto.Unmarshal(encoded, message)
	}
	body := new(procv3.HttpBody)
	message.Request = &procv3.ProcessingRequest_ResponseBody{ResponseBody: body}
	return message, proto.Unmarshal(chunk, body)
}

// responseChunk returns the encoded response_body of a message that has nothing else but metadata.
func responseChunk(encoded []byte) (chunk []byte, isChunk bool) {
	for len(encoded) > 0 {
		number, kind, tagSize := protowire.ConsumeTag(encoded)
		if tagSize < 0 || kind != protowire.BytesType {
			return nil, false
		}
		value, size := protowire.ConsumeBytes(encoded[tagSize:])
		switch {
		case size < 0:
			return nil, false
		case number == responseBodyField && !isChunk:
			chunk = value
			isChunk = true
		case number != metadataContextField:
			return nil, false
		}
		encoded = encoded[tagSize+size:]
	}
	return chunk, isChunk
}
