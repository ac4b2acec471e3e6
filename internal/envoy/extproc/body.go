package extproc

import (
	"bytes"
	"cmp"
	"maps"
	"strconv"

	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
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
)

func (e *exchange) body(chunk []byte, end bool) error {
	switch {
	case e.reading == engine.Refuse: // sent before Envoy had our answer
		return nil
	case e.reading == engine.Pass: // in full duplex
		return e.sendDuplex(chunk, end)
	case e.judged:
		return status.Error(codes.InvalidArgument, "the body went on after its end")
	}
	// A buffered body is whole, though Envoy does not mark it so when trailers follow.
	e.judged = end || e.mode == buffered
	release := e.judge.Feed(e.ctx, chunk, e.judged)
	if !e.account(chunk, release.Body) {
		release = e.shedAfter(release)
	}
	switch {
	case e.reading == engine.ReadWhole && (e.judged || release.Status != 0):
		return e.sendWhole(release, chunk, end)
	case e.mode == duplex:
		return e.sendDuplex(release.Body, end)
	}
	return e.stream.Send(bodyReply(nil, rewrite(chunk, release.Body)))
}

// sendWhole answers for a body that was judged as one.
func (e *exchange) sendWhole(release engine.Release, chunk []byte, end bool) error {
	if e.mode == streamed {
		_, recoded := release.Header["Content-Encoding"]
		if cmp.Or(release.Status, e.head.Status) != e.head.Status || (recoded && e.head.Header.Get("Content-Encoding") != "") {
			return errHeadersGone
		}
		return e.stream.Send(bodyReply(nil, rewrite(chunk, release.Body)))
	}
	if release.Status != 0 {
		return e.replaceBody(release)
	}
	change := e.resized(release.Header, strconv.Itoa(len(release.Body)))
	if e.mode == duplex {
		if err := e.stream.Send(headersReply(change, nil)); err != nil {
			return err
		}
		return e.sendDuplex(release.Body, end)
	}
	return e.stream.Send(bodyReply(change, rewrite(chunk, release.Body)))
}

// maxHeaders is Envoy's default limit, less those that it sets on a reply of its own.
const maxHeaders = 100 - 3

// replaceBody keeps the upstream's headers, such as its request id. Unlike a
// mutation, a replacement crosses no other filter that could alter the verdict.
func (e *exchange) replaceBody(release engine.Release) error {
	header := maps.Clone(e.head.Header)
	for _, name := range []string{"Content-Length", "Content-Encoding", "Transfer-Encoding", "Connection", "Trailer"} {
		delete(header, name)
	}
	maps.Copy(header, release.Header)
	count := 0
	for _, values := range header {
		count += len(values)
	}
	if count <= maxHeaders { // or Envoy would set none, not even the verdict
		release.Header = header
	}
	return e.replace(release)
}

func (e *exchange) sendDuplex(body []byte, end bool) error {
	if len(body) == 0 && !end {
		return nil
	}
	return e.stream.Send(bodyReply(nil, duplexChunk(body, end)))
}

// trailers end a body none of whose chunks was marked as the last.
func (e *exchange) trailers() error {
	if !e.judged {
		if err := e.flush(); err != nil {
			return err
		}
	}
	if e.reading == engine.Refuse {
		return nil
	}
	return e.stream.Send(&procv3.ProcessingResponse{
		Response: &procv3.ProcessingResponse_ResponseTrailers{ResponseTrailers: &procv3.TrailersResponse{}},
	})
}

func (e *exchange) flush() error {
	e.judged = true
	release := e.judge.Feed(e.ctx, nil, true)
	switch {
	case e.mode == duplex && e.reading == engine.ReadWhole:
		return e.sendWhole(release, nil, false)
	case e.mode == duplex:
		return e.sendDuplex(release.Body, false)
	case e.mode == buffered && release.Status != 0: // there was no body
		return e.replaceBody(release)
	case len(release.Body) > 0:
		return errTrailers
	}
	return nil
}

// expire ends a hold that no chunk has come to end.
func (e *exchange) expire() error { return e.endHold(e.judge.Expire(e.ctx)) }

func (e *exchange) endHold(release engine.Release) error {
	switch {
	case e.mode == streamed:
		return errHoldEnded
	case e.reading == engine.ReadWhole:
		return e.replaceBody(release)
	}
	return e.sendDuplex(release.Body, false)
}

// rewrite turns a chunk into what is released. No mutation passes the chunk as it is.
func rewrite(chunk, released []byte) *procv3.BodyMutation {
	switch {
	case bytes.Equal(chunk, released):
		return nil
	case len(released) == 0:
		return &procv3.BodyMutation{Mutation: &procv3.BodyMutation_ClearBody{ClearBody: true}}
	}
	return &procv3.BodyMutation{Mutation: &procv3.BodyMutation_Body{Body: released}}
}
