package extproc

import (
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"toolgate.example/toolgate/internal/engine"
)

// In STREAMED mode the headers leave first, and bytes can go only in answer to
// a chunk. Where that will not do, an error makes Envoy reset the client.
var (
	errHeadersGone = status.Error(codes.Aborted, "the response is refused, and its headers have left")
	errHoldEnded   = status.Error(codes.DeadlineExceeded, "the upstream stalled while part of its response was held")
	errTrailers    = misconfigured("trailers came while bytes were held; set response_body_mode: FULL_DUPLEX_STREAMED")
	errNoRelease   = status.Error(codes.ResourceExhausted, "there is no memory to release a call in one piece; set response_body_mode: FULL_DUPLEX_STREAMED")
)

// body takes a chunk. Envoy marks the last with end, unless trailers follow.
func (e *exchange) body(chunk []byte, end bool) error {
	switch {
	case e.judge == nil:
		return errNoHeaders
	case e.reading == engine.Refuse: // sent before Envoy had our answer
		return nil
	case e.reading == engine.Pass: // in full duplex
		return e.sendDuplex(chunk, end)
	case e.judged:
		return status.Error(codes.InvalidArgument, "the body went on after its end")
	}
	e.judged = end || e.mode == buffered
	if e.gathers && e.judge.Overflow(len(chunk)) {
		return e.overflow(chunk, end)
	}
	if e.reading == engine.ReadWhole {
		return e.feedWhole(chunk, end)
	}
	return e.feedStream(chunk, end)
}

// trailers end a body none of whose chunks was marked as the last.
func (e *exchange) trailers() error {
	if e.judge == nil {
		return errNoHeaders
	}
	if !e.judged {
		e.judged = true
		if err := e.endBeforeTrailers(); err != nil {
			return err
		}
	}
	if e.reading == engine.Refuse {
		return nil
	}
	return e.stream.Send(trailersReply())
}

func (e *exchange) endBeforeTrailers() error {
	if e.mode == duplex && e.reading == engine.ReadWhole {
		return e.feedWhole(nil, false)
	}
	if e.mode == duplex {
		return e.feedStream(nil, false)
	}
	release := e.judge.Feed(e.ctx, nil, true)
	switch {
	case e.mode == buffered && release.Status != 0: // there was no body
		return e.replaceBody(release)
	case len(release.Body) > 0:
		return errTrailers
	default:
		return nil
	}
}

// endHold sends the error of a hold that ends with no chunk to answer.
func (e *exchange) endHold(release engine.Release) error {
	e.memory.hold.Release()
	switch {
	case e.mode == streamed:
		return errHoldEnded
	case e.reading == engine.ReadWhole:
		return e.replaceBody(release)
	default:
		return e.sendDuplex(release.Body, false)
	}
}
