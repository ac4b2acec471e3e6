package extproc

import (
	"maps"
	"strconv"

	"toolgate.example/toolgate/internal/engine"
)

// maxHeaders is Envoy's default limit, less those that it sets on a reply of its own.
const maxHeaders = 100 - 3

// feedWhole takes a chunk of a body that is judged as one.
func (e *exchange) feedWhole(chunk []byte, end bool) error {
	e.gathered += len(chunk)
	defer func() {
		if e.judged {
			e.endGathering()
		}
	}()
	if e.judged && !e.reserveGathered() {
		return e.sendWhole(e.judge.Shed(e.ctx), chunk, end)
	}
	release := e.judge.Feed(e.ctx, chunk, e.judged)
	switch {
	case e.judged || release.Status != 0:
		return e.sendWhole(release, chunk, end)
	case e.mode == streamed:
		return e.stream.Send(bodyReply(nil, rewrite(chunk, nil)))
	default:
		return nil
	}
}

// overflow goes on as a stream with a body that is too large to judge as one.
func (e *exchange) overflow(chunk []byte, end bool) error {
	defer e.endGathering()
	e.reading = engine.ReadStream
	if e.mode == duplex { // elsewhere the headers have left
		if err := e.beginStream(engine.Release{}); err != nil {
			return err
		}
	}
	return e.feedStream(chunk, end)
}

// sendWhole answers for a body that was judged as one.
func (e *exchange) sendWhole(release engine.Release, chunk []byte, end bool) error {
	if e.mode == streamed {
		if e.needsOtherHead(release) {
			return errHeadersGone
		}
		return e.stream.Send(bodyReply(nil, rewrite(chunk, release.Body)))
	}
	if release.Status != 0 {
		return e.replaceBody(release)
	}
	change := e.withLength(release.Header, []string{strconv.Itoa(len(release.Body))})
	if e.mode == buffered {
		return e.stream.Send(bodyReply(change, rewrite(chunk, release.Body)))
	}
	if err := e.stream.Send(headersReply(change, nil)); err != nil {
		return err
	}
	return e.sendDuplex(release.Body, end)
}

// needsOtherHead reports whether the upstream's status or encoding would be wrong for a release.
func (e *exchange) needsOtherHead(release engine.Release) bool {
	changesStatus := release.Status != 0 && release.Status != e.head.Status
	_, setsEncoding := release.Header["Content-Encoding"]
	return changesStatus || (setsEncoding && e.head.Header.Get("Content-Encoding") != "")
}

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
