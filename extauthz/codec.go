package extauthz

import (
	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
)

// An arrival is a check as it is received. Any other codec sees the
// CheckRequest in it, and fills that.
type arrival struct {
	*authv3.CheckRequest
	wire mem.Buffer // set by our codec
}

// An encoded is a CheckResponse in protobuf's wire format.
type encoded []byte

// The codec hands checks and answers over as bytes, because copying a long
// body costs more than judging it. Other messages go to gRPC's own.
type codec struct{ encoding.CodecV2 }

func (c codec) Unmarshal(data mem.BufferSlice, message any) error {
	if check, ok := message.(*arrival); ok {
		check.wire = data.MaterializeToBuffer(&buffers)
		return nil
	}
	return c.CodecV2.Unmarshal(data, message)
}

func (c codec) Marshal(message any) (mem.BufferSlice, error) {
	if answer, ok := message.(encoded); ok {
		return mem.BufferSlice{mem.SliceBuffer(answer)}, nil
	}
	return c.CodecV2.Marshal(message)
}
