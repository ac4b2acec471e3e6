package stdio

import (
	"slices"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/protocol"
)

// An exchange is one line of the client's, and the answers to it. To the engine
// it is one HTTP request and its response.
type exchange struct {
	requests []*request
	isBatch  bool
	checked  engine.Answer // set before it is sent

	isSent   bool
	isClosed bool // one goroutine has taken it, to end it
	waiting  int  // requests that are neither answered nor cancelled
}

// A request is a message of the client's that waits for an answer.
type request struct {
	protocol.RPCRequest
	exchange *exchange

	answer      string // as the server wrote it
	isCancelled bool
	// settled is closed once it is known whether another request may have the id.
	settled   chan struct{}
	isSettled bool
}

func newExchange(l *line) *exchange {
	x := &exchange{isBatch: l.isBatch}
	for _, m := range l.messages {
		if m.isRequest() {
			asked := protocol.RPCRequest{ID: m.id, Method: m.method}
			x.requests = append(x.requests, &request{RPCRequest: asked, exchange: x, settled: make(chan struct{})})
		}
	}
	x.waiting = len(x.requests)
	return x
}

func (r *request) settle() {
	if !r.isSettled {
		r.isSettled = true
		close(r.settled)
	}
}

// isAbandoned reports whether the server may or may not still answer r.
func (r *request) isAbandoned() bool { return r.isCancelled && r.exchange.isSent && r.answer == "" }

func (r *request) isSent() bool { return r.exchange.isSent }

// close reports false if x has not been sent, or is closed already.
func (x *exchange) close() bool {
	if !x.isSent || x.isClosed {
		return false
	}
	x.isClosed = true
	return true
}

// closeIfAnswered closes x if it has an answer, and no more are due.
func (x *exchange) closeIfAnswered() bool {
	hasAnswer := func(r *request) bool { return r.answer != "" }
	return x.waiting == 0 && slices.ContainsFunc(x.requests, hasAnswer) && x.close()
}

// closeAll returns the exchanges that it has closed.
func closeAll(requests []*request) (closed []*exchange) {
	for _, r := range requests {
		if r.exchange.close() {
			closed = append(closed, r.exchange)
		}
	}
	return closed
}
