package extproc

import (
	"slices"
	"time"

	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/stream"
)

// maxPiece is the most that one reply carries in full duplex. gRPC queues
// about as much for a stream, and then makes the sender wait.
const maxPiece = 64 << 10

// feedStream takes a chunk of a body that is judged event by event.
func (e *exchange) feedStream(chunk []byte, end bool) error {
	released := e.judge.FeedSpooled(e.ctx, chunk, e.judged)
	size := e.judge.Size()
	if size > e.memory.hold.Size() && !e.memory.hold.Resize(e.ctx, size) {
		released = e.shedAfter(&released)
	}
	// A released call takes its memory until it is sent.
	defer func() { e.memory.hold.Resize(e.ctx, e.judge.Size()) }()
	if e.mode == duplex {
		return e.sendInPieces(&released, end)
	}
	return e.sendAtOnce(chunk, &released)
}

// shedAfter ends the response for want of memory, after the bytes that were released already.
func (e *exchange) shedAfter(released *stream.Spool) stream.Spool {
	before := released.AppendTo(nil)
	ending := e.judge.Shed(e.ctx)
	return stream.SpoolOf(append(before, ending.Body...))
}

// sendInPieces never has more than a piece of a held call uncompressed.
func (e *exchange) sendInPieces(released *stream.Spool, end bool) error {
	left := released.Len()
	if left == 0 {
		return e.sendDuplex(nil, end)
	}
	for piece := range released.Pieces() {
		left -= len(piece)
		if err := e.sendDuplex(piece, end && left == 0); err != nil {
			return err
		}
	}
	return nil
}

func (e *exchange) sendDuplex(body []byte, end bool) error {
	return e.sendPieces(bodyReply, body, end)
}

// A bodyReplier makes the reply to a chunk of a request, or of a response.
type bodyReplier func(*procv3.HeaderMutation, *procv3.BodyMutation) *procv3.ProcessingResponse

func (e *exchange) sendPieces(reply bodyReplier, body []byte, end bool) error {
	if len(body) == 0 && end {
		return e.stream.Send(reply(nil, duplexChunk(nil, true)))
	}
	left := len(body)
	for piece := range slices.Chunk(body, maxPiece) {
		left -= len(piece)
		if err := e.stream.Send(reply(nil, duplexChunk(piece, end && left == 0))); err != nil {
			return err
		}
	}
	return nil
}

// sendAtOnce answers a chunk in STREAMED mode, where all of a held call must
// go in one reply. It can be megabytes, so large ones take turns.
func (e *exchange) sendAtOnce(chunk []byte, released *stream.Spool) error {
	size := copiesOfRelease * released.Len()
	isLarge := released.Len() > len(chunk) && size > httpbody.Free
	if isLarge {
		e.memory.endRelease() // so that none waits while it has a share
		if !e.memory.release.Resize(e.ctx, size) {
			return errNoRelease
		}
	}
	err := e.stream.Send(bodyReply(nil, rewrite(chunk, released.Bytes())))
	if isLarge {
		e.memory.releaseEnd = time.Now().Add(sendTime)
	} else {
		e.memory.endRelease()
	}
	return err
}

// sendOwnBytes sends, in full duplex, a keep-alive or the events that the engine has pushed.
func (e *exchange) sendOwnBytes() error {
	if !e.isJudging() || e.reading != engine.ReadStream {
		return nil
	}
	return e.sendDuplex(e.judge.Flush().Body, false)
}

// sendWhileWaiting sends, in full duplex, what is released while a call waits for a person.
func (e *exchange) sendWhileWaiting(released *stream.Spool) error {
	return e.sendInPieces(released, false)
}
