package engine

import (
	"strconv"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/stream"
)

// mayFlow reports whether the body should be data alone, so that it need not be
// refused for its size. What is too large to judge leaves as it comes, and is cut
// off at anything that could mark a call.
func (r *Response) mayFlow() bool {
	x := &r.exchange
	return r.head.succeeded() && !r.head.isCompressed() && x.Tool == "" && !x.Offers && !x.Messages
}

// expectsOverflow reports whether such a body is, or may well be, too large to judge whole.
func (r *Response) expectsOverflow() bool {
	if !r.mayFlow() {
		return false
	}
	length, err := strconv.Atoi(r.head.Header.Get("Content-Length"))
	if err != nil {
		return protocol.PathDownloads(r.exchange.Path)
	}
	return length > r.engine.options.MaxBody
}

// Overflow is for a front end that can go from [ReadWhole] to [ReadStream]. It
// reports whether a next chunk of this size makes that change, since the body
// is too large to judge whole and may flow. The next Feed takes up what is buffered.
func (r *Response) Overflow(size int) bool {
	if r.filter != nil {
		return r.filter.whole && r.overflowFilter(size)
	}
	return r.overflowJudge(size)
}

func (r *Response) overflowJudge(size int) bool {
	if r.over || !r.whole || len(r.body)+size <= r.engine.options.MaxBody || !r.mayFlow() {
		return false
	}
	r.whole = false
	r.events.gate.Write(r.body, false)
	r.body = nil
	return true
}

// newGate makes the gate for a body that is read event by event.
func (r *Response) newGate(media stream.Media, isBulk bool) *stream.Gate {
	x := &r.exchange
	mayBeFile := !x.Offers && len(x.Requests) == 0
	gate := stream.New(media, mayBeFile)
	if isBulk {
		gate.ExpectBulk()
	}
	if r.mayFlow() {
		gate.ExpectBulkOver(r.engine.options.MaxBody)
	}
	return gate
}
