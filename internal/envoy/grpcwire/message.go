// Package grpcwire reads gRPC messages as bytes, so that their size is known before they are in memory.
package grpcwire

import (
	"context"
	"encoding/binary"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"
)

// piece is how much of a long message is asked for at a time.
const piece = 1 << 20

// A transport is gRPC's own stream. Its public API tells a message's size only
// once all of it is in memory, and decoding copies it twice more.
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

// Next waits for the start of a message. ctx is that of a gRPC handler.
func Next(ctx context.Context) (Message, error) {
	stream, ok := grpc.ServerTransportStreamFromContext(ctx).(transport)
	if !ok || (stream.RecvCompress() != "" && stream.RecvCompress() != "identity") || (stream.ContentSubtype() != "" && stream.ContentSubtype() != "proto") {
		return Message{}, ErrOpaque
	}
	var header [5]byte
	err := stream.ReadMessageHeader(header[:])
	if err == nil && header[0] != 0 {
		err = errors.New("a message is compressed, and its call names no encoding")
	}
	return Message{stream, int(binary.BigEndian.Uint32(header[1:]))}, err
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

func (m *Message) Read(into []byte) (int, error) {
	if m.Left == 0 {
		return 0, io.EOF
	}
	data, err := m.next(min(len(into), piece))
	defer data.Free()
	return data.CopyTo(into), err
}
