package extproc

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"sync"

	filterv3 "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/http/ext_proc/v3"
	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpbody"
)

type bodyMode = filterv3.ProcessingMode_BodySendMode

// The ways in which Envoy can send a body.
const (
	none     = filterv3.ProcessingMode_NONE
	buffered = filterv3.ProcessingMode_BUFFERED             // in one message
	streamed = filterv3.ProcessingMode_STREAMED             // in chunks, each with exactly one reply
	duplex   = filterv3.ProcessingMode_FULL_DUPLEX_STREAMED // in chunks, with any replies at any time
)

var (
	// errPassed ends a stream whose response needs no further look.
	errPassed    = errors.New("the rest may pass")
	errNoHeaders = misconfigured("the response came without its headers; set response_header_mode: SEND")
)

func misconfigured(text string) error { return status.Error(codes.FailedPrecondition, text) }

// An exchange is one request and its response, on their way through Envoy.
type exchange struct {
	server  *Server
	stream  procv3.ExternalProcessor_ProcessServer
	ctx     context.Context
	wake    func() // has sendOwnBytes called in a step of its own
	memory  reservations
	config  *procv3.ProtocolConfiguration // nil from an Envoy too old to send it
	request request

	// These are set when the response's headers come.
	judge         judge
	head          engine.Head
	reading       engine.Reading
	mode          bodyMode // after any override
	listensUnread bool     // it is a stream of events for a GET, and only echoed
	gathers       bool     // its body is judged whole, and comes in chunks

	gathered int  // bytes of such a body so far
	judged   bool // the judge needs no more of the body
}

func (e *exchange) isJudging() bool { return e.judge != nil && !e.judged }

func (e *exchange) handle(message *procv3.ProcessingRequest) error {
	if config := message.GetProtocolConfig(); config != nil { // in the first message alone
		e.config = config
	}
	if message.GetObservabilityMode() {
		return misconfigured("Envoy ignores toolgate's answers; turn observability_mode off")
	}
	switch part := message.GetRequest().(type) {
	case *procv3.ProcessingRequest_RequestHeaders:
		return e.requestHeaders(message)
	case *procv3.ProcessingRequest_RequestBody:
		return e.requestBody(message)
	case *procv3.ProcessingRequest_RequestTrailers:
		return e.requestTrailers()
	case *procv3.ProcessingRequest_ResponseHeaders:
		return e.headers(message)
	case *procv3.ProcessingRequest_ResponseBody:
		return e.body(part.ResponseBody.GetBody(), part.ResponseBody.GetEndOfStream())
	case *procv3.ProcessingRequest_ResponseTrailers:
		return e.trailers()
	default:
		return status.Error(codes.Unimplemented, "toolgate does not know this kind of ext_proc message")
	}
}

// receiveFailed is for a message that did not come, or had to be discarded.
func (e *exchange) receiveFailed(err error) error {
	switch {
	case errors.Is(err, errBodyTooLong):
		return e.judgeBuffered(nil, httpbody.OverSize)
	case errors.Is(err, errBodyShed):
		return e.judgeBuffered(nil, httpbody.Shed)
	case errors.Is(err, errNoMemory) && e.isJudging():
		defer e.endGathering()
		return e.endHold(e.judge.Shed(e.ctx))
	case errors.Is(err, io.EOF) && e.judged:
		return errPassed
	default:
		return status.Error(codes.Aborted, "the stream ended before the response did")
	}
}

func (e *exchange) headers(message *procv3.ProcessingRequest) error {
	if e.judge != nil {
		return status.Error(codes.InvalidArgument, "the response's headers came twice")
	}
	e.server.used.Store(true)
	e.judge = e.responseJudge(ticketOf(message))
	e.mode = e.config.GetResponseBodyMode()
	e.head = headOf(message)
	maps.Copy(e.head.Header, e.request.clientHeader) // where ext_authz would have put them
	e.head.Hidden = whyHidden(e.config)
	if e.head.Status == 0 {
		return misconfigured("the response came without its status; leave forward_rules unset")
	}
	if e.mode == duplex {
		e.judge.OnPush(e.wake)
		e.judge.OnWait(e.sendWhileWaiting)
	}

	var release engine.Release
	e.reading, release = e.judge.Headers(e.ctx, e.head)
	switch e.reading {
	case engine.Refuse:
		return e.replace(release)
	case engine.Pass:
		e.listensUnread = isListening(message, &e.head)
		return e.pass(release)
	case engine.ReadWhole:
		return e.beginWhole(release)
	default:
		return e.beginStream(release)
	}
}

// responseJudge goes by ext_authz's ticket or, with none, by the request that was judged here.
func (e *exchange) responseJudge(ticket string) judge {
	wasAllowedHere := e.request.phase == allowed
	if wasAllowedHere && ticket == "" {
		return e.server.engine.Respond(e.request.exchange)
	}
	if wasAllowedHere {
		warnOfTwoChecks()
		e.server.engine.Respond(e.request.exchange).Abort(e.ctx)
		e.request.clientHeader = nil
	} else {
		e.leaveRequest()
	}
	return e.server.resume(ticket)
}

var warnOfTwoChecks = sync.OnceFunc(func() {
	slog.Warn("requests are judged twice, by ext_proc and then by ext_authz, so a budget is charged twice and a call that runs once is refused; " +
		"set request_header_mode: SKIP on ext_proc, or remove ext_authz")
})

func (e *exchange) beginWhole(release engine.Release) error {
	if e.mode == buffered {
		return e.stream.Send(headersReply(e.responseMutation(release.Header), nil))
	}
	e.gathers = true
	e.memory.buffer = e.server.responses.ReserveBuffer(e.mode != duplex)
	if e.mode == duplex {
		return nil // the headers are answered once the body is whole
	}
	return e.beginStream(release)
}

// beginStream lets the headers go. It never overrides into full duplex: Envoy
// does not say whether it took an override, and if it did not, a reply in that
// form passes the whole body.
func (e *exchange) beginStream(release engine.Release) error {
	change := e.withLength(release.Header, nil)
	if e.mode == duplex {
		return e.stream.Send(headersReply(change, nil))
	}
	e.mode = streamed
	return e.stream.Send(headersReply(change, e.override(streamed, filterv3.ProcessingMode_SEND)))
}

// pass closes the stream, which frees the response even where Envoy ignores
// overrides. In full duplex that would lose the chunks already sent, so they are echoed.
func (e *exchange) pass(release engine.Release) error {
	e.judged = true
	change := e.responseMutation(release.Header)
	if e.mode == duplex {
		return e.stream.Send(headersReply(change, nil))
	}
	if err := e.stream.Send(headersReply(change, e.override(none, filterv3.ProcessingMode_SKIP))); err != nil {
		return err
	}
	return errPassed
}

func (e *exchange) override(body bodyMode, trailers filterv3.ProcessingMode_HeaderSendMode) *filterv3.ProcessingMode {
	return &filterv3.ProcessingMode{
		RequestBodyMode:     e.config.GetRequestBodyMode(),
		ResponseBodyMode:    body,
		ResponseTrailerMode: trailers,
	}
}

// replace has Envoy send the release in place of the response, whose headers it still holds.
func (e *exchange) replace(release engine.Release) error {
	e.reading = engine.Refuse
	e.judged = true
	return e.stream.Send(immediateReply(release, "toolgate_refused_response"))
}

func (e *exchange) abort() error {
	if e.isJudging() {
		e.judge.Abort(context.WithoutCancel(e.ctx))
	}
	if e.judge == nil && e.request.phase == allowed { // no response will come
		e.server.engine.Respond(e.request.exchange).Abort(context.WithoutCancel(e.ctx))
	}
	return nil
}
