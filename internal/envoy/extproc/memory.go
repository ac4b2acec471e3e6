package extproc

import (
	"errors"
	"io"
	"time"

	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"

	"toolgate.example/toolgate/internal/envoy/grpcwire"
	"toolgate.example/toolgate/internal/httpbody"
)

const (
	copiesOfWhole   = 4 // it is received, decoded, gathered and cut into events
	copiesOfChunk   = 2 // it is received and decoded
	copiesOfRelease = 2 // it is decompressed and encoded

	// maxMetadata is allowed for all of a message but its body.
	maxMetadata = 1 << 20

	// sendTime is how long gRPC is taken to keep a large reply. It says that it
	// has written one only by accepting the next, and there may be no next.
	sendTime = 2 * time.Second
)

// Why a message was discarded.
var (
	errNoMemory    = errors.New("there is no memory for the response")
	errBodyShed    = errors.New("there is no memory for the request's body")
	errBodyTooLong = errors.New("the request's body is past the limit")
)

// reservations are one exchange's shares of the memory limits.
type reservations struct {
	// These belong to the goroutine that receives, which waits for them between steps.
	chunk   httpbody.Reservation       // a stream's chunk, during its step
	buffer  httpbody.BufferReservation // an unstreamed body that comes in chunks
	whole   httpbody.Reservation       // one that comes in one message
	request httpbody.Reservation       // a request's body that comes in one message, or is edited

	// These change only within a step.
	upload     httpbody.BufferReservation // a request's body that comes in chunks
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
	m.request.Release()
	m.upload.Release()
	m.hold.Release()
	m.endRelease()
}

// receive returns the next message. A large one is read only once there is memory for it.
func (e *exchange) receive() (*procv3.ProcessingRequest, error) {
	e.memory.chunk.Release()
	e.memory.whole.Release()
	e.memory.request.Release()
	incoming, err := grpcwire.Next(e.ctx)
	if errors.Is(err, grpcwire.ErrOpaque) {
		return e.stream.Recv()
	}
	if err != nil {
		return nil, err
	}
	if refusal := e.reserveNext(incoming.Left); refusal != nil {
		if _, err := io.Copy(io.Discard, &incoming); err != nil {
			return nil, err
		}
		return nil, refusal
	}
	encoded, err := incoming.All()
	defer encoded.Free()
	if err != nil {
		return nil, err
	}
	return decode(encoded.ReadOnlyData())
}

// reserveNext returns why a message of a size must be discarded, if it must.
func (e *exchange) reserveNext(size int) error {
	isRequestBody := e.config.GetRequestBodyMode() == buffered && e.request.phase == awaitingBody
	if isRequestBody {
		return e.reserveRequestBody(size)
	}
	if !e.reserveMessage(size) {
		return errNoMemory
	}
	return nil
}

func (e *exchange) reserveRequestBody(size int) error {
	if size > e.server.engine.MaxBody()+maxMetadata {
		return errBodyTooLong
	}
	if size <= httpbody.Free {
		return nil
	}
	if !e.memory.request.Resize(e.ctx, copiesOfChunk*size) {
		return errBodyShed
	}
	return nil
}

// reserveEdited counts an edited body, which can be far larger than a compressed
// original. It goes on even with no room, since it is in memory and allowed already.
func (e *exchange) reserveEdited(body []byte) {
	size := copiesOfRelease * len(body)
	if size > e.memory.request.Size() {
		e.memory.request.Resize(e.ctx, size)
	}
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
