// Package grpcwire reads gRPC messages as bytes, so that their size is known before they are in memory.
package grpcwire

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"log/slog"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"
)

// piece is how much of a long message is asked for at a time.
const piece = 1 << 20

// A transport is gRPC's own stream. Its public API tells a message's size only
// once all of it is in memory, and decoding copies it twice more. These methods
// are internal to gRPC: TestGRPCShowsASizeBeforeItsMessage fails if they change.
type transport interface {
	ReadMessageHeader(header []byte) error
	Read(size int) (mem.BufferSlice, error)
	RecvCompress() string
	ContentSubtype() string
}

// A Message is the next one of a gRPC call, of which only the size is read.
type Message struct {
	transport transport
	Left      int // bytes that are not read yet
}

// ErrOpaque says that the message must be received in the usual way.
var ErrOpaque = errors.New("the stream does not show a plain message's size")

// Each warning is given once.
var warnOfTransport, warnOfEncoding sync.Once

// Next waits for the start of a message. ctx is that of a gRPC handler.
func Next(ctx context.Context) (Message, error) {
	stream, err := transportOf(ctx)
	if err != nil {
		return Message{}, err
	}
	var header [5]byte // a flag for compression, and the size
	if err := stream.ReadMessageHeader(header[:]); err != nil {
		return Message{}, err
	}
	if header[0] != 0 {
		return Message{}, errors.New("a message is compressed, and its call names no encoding")
	}
	return Message{transport: stream, Left: int(binary.BigEndian.Uint32(header[1:]))}, nil
}

// transportOf warns when it fails, since the limits on memory then no longer hold.
func transportOf(ctx context.Context) (transport, error) {
	call := grpc.ServerTransportStreamFromContext(ctx)
	if call == nil { // the handler was called directly, with its message in memory
		return nil, ErrOpaque
	}
	stream, ok := call.(transport)
	if !ok {
		warnOfTransport.Do(func() {
			slog.Error("gRPC messages are read whole before their size is known, so --max-in-flight does not bound them; " +
				"build with the version of google.golang.org/grpc that toolgate's go.mod names, and do not wrap its transport stream")
		})
		return nil, ErrOpaque
	}
	isPlain := cmp.Or(stream.RecvCompress(), "identity") == "identity"
	isProto := cmp.Or(stream.ContentSubtype(), "proto") == "proto"
	if !isPlain || !isProto {
		warnOfEncoding.Do(func() {
			slog.Warn("a proxy's gRPC messages are compressed, or not protobuf, so --max-in-flight does not bound them; have it send plain protobuf")
		})
		return nil, ErrOpaque
	}
	return stream, nil
}

func (m *Message) next(most int) (mem.BufferSlice, error) {
	data, err := m.transport.Read(min(m.Left, most))
	m.Left -= data.Len()
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return data, err
}

// All returns the rest in one buffer, which the caller must free.
func (m *Message) All() (mem.Buffer, error) {
	if m.Left <= piece {
		data, err := m.next(piece)
		defer data.Free()
		return data.MaterializeToBuffer(Buffers), err
	}
	whole := Buffers.Get(m.Left)
	_, err := io.ReadFull(m, *whole)
	return mem.NewBuffer(whole, Buffers), err
}

// Read implements [io.Reader].
func (m *Message) Read(into []byte) (int, error) {
	if m.Left == 0 {
		return 0, io.EOF
	}
	data, err := m.next(min(len(into), piece))
	defer data.Free()
	return data.CopyTo(into), err
}
