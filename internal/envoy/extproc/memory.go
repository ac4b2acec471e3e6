package extproc

import (
	"errors"
	"io"
	"time"

	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/protobuf/proto"

	"toolgate.example/toolgate/internal/envoy/grpcwire"
	"toolgate.example/toolgate/internal/httpbody"
)

const (
	copiesOfWhole   = 4 // it is received, decoded, gathered and cut into events
	copiesOfChunk   = 2 // it is received and decoded
	copiesOfRelease = 2 // it is decompressed and encoded

	// sendTime is how long gRPC is taken to keep a large reply. It says that it
	// has written one only by accepting the next, and there may be no next.
	sendTime = 2 * time.Second
)

var errNoMemory = errors.New("there is no memory for the response")

// reservations are one response's shares of the memory limits.
type reservations struct {
	// These belong to the goroutine that receives, which waits for them between steps.
	chunk  httpbody.Reservation       // a stream's chunk, during its step
	buffer httpbody.BufferReservation // an unstreamed body that comes in chunks
	whole  httpbody.Reservation       // one that comes in one message

	// These change only within a step.
	hold       httpbody.HoldReservation   // a stream's held call
	release    httpbody.CappedReservation // the last reply, in STREAMED mode
	releaseEnd time.Time                  // zero unless that reply was large
}

func (s *Server) reserve() reservations {
	return reservations{
		chunk:   s.responses.ReserveChunk(),
		whole:   s.responses.ReserveWhole(),
		hold:    s.responses.ReserveHold(),
		release: s.responses.ReserveRelease(),
	}
}

// endRelease is for when gRPC has written the last reply.
func (m *reservations) endRelease() {
	m.release.Release()
	m.releaseEnd = time.Time{}
}

func (m *reservations) releaseAll() {
	m.chunk.Release()
	m.buffer.Release()
	m.whole.Release()
	m.hold.Release()
	m.endRelease()
}

// receive returns the next message. A large one is read only once there is memory for it.
func (e *exchange) receive() (*procv3.ProcessingRequest, error) {
	e.memory.chunk.Release()
	e.memory.whole.Release()
	incoming, err := grpcwire.Next(e.ctx)
	if errors.Is(err, grpcwire.ErrOpaque) {
		return e.stream.Recv()
	}
	if err != nil {
		return nil, err
	}
	if !e.reserveMessage(incoming.Left) {
		if _, err := io.Copy(io.Discard, &incoming); err != nil {
			return nil, err
		}
		return nil, errNoMemory
	}
	encoded, err := incoming.All()
	defer encoded.Free()
	if err != nil {
		return nil, err
	}
	message := new(procv3.ProcessingRequest)
	return message, proto.Unmarshal(encoded.ReadOnlyData(), message)
}

func (e *exchange) reserveMessage(size int) bool {
	switch {
	case e.gathers:
		// The size includes the ticket, which comes with every chunk and is not kept.
		return e.memory.buffer.Grow(e.ctx, e.gathered+size)
	case size <= httpbody.Free:
		return true
	case e.mode == buffered:
		return e.memory.whole.Resize(e.ctx, copiesOfWhole*size)
	default:
		return e.memory.chunk.Resize(e.ctx, copiesOfChunk*size)
	}
}

// reserveGathered reports whether there is memory to judge a body that has come in chunks.
func (e *exchange) reserveGathered() bool {
	if !e.gathers || e.gathered <= httpbody.Free {
		return true
	}
	return e.memory.buffer.Finish(e.ctx, copiesOfWhole*e.gathered)
}

// endGathering is for when such a body has been answered. What Envoy had sent already is dropped as it comes.
func (e *exchange) endGathering() {
	e.gathers = false
	e.memory.buffer.Release()
}
