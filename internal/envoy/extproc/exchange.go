package extproc

import (
	"context"
	"time"

	filterv3 "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/http/ext_proc/v3"
	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpbody"
)

// The ways in which Envoy can send a body.
const (
	none     = filterv3.ProcessingMode_NONE
	buffered = filterv3.ProcessingMode_BUFFERED
	streamed = filterv3.ProcessingMode_STREAMED
	duplex   = filterv3.ProcessingMode_FULL_DUPLEX_STREAMED
)

// An exchange is one response on its way through Envoy.
type exchange struct {
	server *Server
	stream procv3.ExternalProcessor_ProcessServer
	ctx    context.Context
	wake   func()                        // has flushPushed called soon
	room   httpbody.Reservation          // for the goroutine that receives
	config *procv3.ProtocolConfiguration // nil from an Envoy too old to send it

	judge   judge // nil until the response's headers come
	head    engine.Head
	reading engine.Reading
	mode    filterv3.ProcessingMode_BodySendMode // after any override
	judged  bool                                 // the judge needs no more of the body
}

func (e *exchange) receive(message *procv3.ProcessingRequest) error {
	if config := message.GetProtocolConfig(); config != nil { // in the first message alone
		e.config = config
	}
	if message.GetObservabilityMode() {
		return misconfigured("Envoy ignores toolgate's answers; turn observability_mode off")
	}
	switch part := message.GetRequest().(type) {
	case *procv3.ProcessingRequest_ResponseHeaders:
		return e.headers(message)
	case *procv3.ProcessingRequest_ResponseBody:
		if e.judge == nil {
			return errNoHeaders
		}
		return e.body(part.ResponseBody.GetBody(), part.ResponseBody.GetEndOfStream())
	case *procv3.ProcessingRequest_ResponseTrailers:
		if e.judge == nil {
			return errNoHeaders
		}
		return e.trailers()
	default:
		return e.passRequest(message)
	}
}

var errNoHeaders = misconfigured("the response came without its headers; set response_header_mode: SEND")

func misconfigured(text string) error { return status.Error(codes.FailedPrecondition, text) }

func (e *exchange) headers(message *procv3.ProcessingRequest) error {
	e.server.used.Store(true)
	e.judge = e.server.resume(ticketOf(message))
	e.head = headOf(message)
	e.mode = e.config.GetResponseBodyMode()
	if e.head.Status == 0 { // which the judge would take for an error, and pass
		return misconfigured("the response came without its status; leave forward_rules unset")
	}
	e.head.Hidden = hidden(e.config)
	if e.mode == duplex {
		e.judge.OnPush(e.wake)
	}
	var release engine.Release
	e.reading, release = e.judge.Headers(e.ctx, e.head)
	switch {
	case e.reading == engine.Refuse:
		return e.replace(release)
	case e.reading == engine.Pass:
		return e.pass(release)
	case e.reading == engine.ReadWhole && e.mode == duplex:
		return nil // answered once the body is whole
	case e.reading == engine.ReadWhole && e.mode == buffered:
		return e.stream.Send(headersReply(mutation(release.Header), nil))
	}
	change := e.resized(release.Header)
	if e.mode == duplex {
		return e.stream.Send(headersReply(change, nil))
	}
	e.mode = streamed
	return e.stream.Send(headersReply(change, e.override(streamed, filterv3.ProcessingMode_SEND)))
}

// pass closes the stream, which frees the response even where Envoy ignores
// overrides. In full duplex that would lose the chunks already sent, so they are echoed.
func (e *exchange) pass(release engine.Release) error {
	e.reading = engine.Pass
	e.judged = true
	if e.mode == duplex {
		return e.stream.Send(headersReply(mutation(release.Header), nil))
	}
	if err := e.stream.Send(headersReply(mutation(release.Header), e.override(none, filterv3.ProcessingMode_SKIP))); err != nil {
		return err
	}
	return errPassed
}

func (e *exchange) override(body filterv3.ProcessingMode_BodySendMode, trailers filterv3.ProcessingMode_HeaderSendMode) *filterv3.ProcessingMode {
	return &filterv3.ProcessingMode{RequestBodyMode: e.config.GetRequestBodyMode(), ResponseBodyMode: body, ResponseTrailerMode: trailers}
}

// replace has Envoy send the release in place of the response, whose headers it still holds.
func (e *exchange) replace(release engine.Release) error {
	e.reading = engine.Refuse
	e.judged = true
	return e.stream.Send(immediateReply(release))
}

// flushPushed sends the events that the engine has added to the stream.
func (e *exchange) flushPushed() error {
	if e.judged || e.reading != engine.ReadStream {
		return nil
	}
	return e.sendDuplex(e.judge.Flush().Body, false)
}

// lastWord is how long a hold that has ended waits for one more chunk. In
// STREAMED mode, only the answer to a chunk can carry the error event.
const lastWord = time.Minute

// deadline is the zero time while nothing is held.
func (e *exchange) deadline() time.Time {
	if e.judge == nil || e.judged {
		return time.Time{}
	}
	switch deadline, holding := e.judge.Deadline(); {
	case !holding:
		return time.Time{}
	case e.mode == streamed && e.reading == engine.ReadStream:
		return deadline.Add(lastWord)
	default:
		return deadline
	}
}

func (e *exchange) abort() error {
	if e.judge != nil && !e.judged {
		e.judge.Abort(context.WithoutCancel(e.ctx))
	}
	return nil
}
