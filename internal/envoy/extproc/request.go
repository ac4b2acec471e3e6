package extproc

import (
	"net/http"
	"strconv"
	"time"

	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/envoy/filters"
	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/probe"
)

// A phase is how far a request has come.
type phase int

const (
	unseen       phase = iota // Envoy has shown none of it
	checked                   // by ext_authz, so it only passes through
	awaitingBody              // Envoy holds its headers
	allowed
	ended // it was denied, or Envoy has answered it
)

// A request is the first half of an exchange.
type request struct {
	phase    phase
	shown    *engine.Request // until it is judged, with the chunks that have come
	deadline time.Time       // for the rest of a large body that comes in chunks

	// These are set when it is allowed.
	exchange     engine.Exchange
	clientHeader http.Header
}

// requestHeaders judges a request at once, unless its body is worth waiting for.
func (e *exchange) requestHeaders(message *procv3.ProcessingRequest) error {
	if e.request.phase != unseen {
		return status.Error(codes.InvalidArgument, "the request's headers came twice")
	}
	if ticketOf(message) != "" {
		e.request.phase = checked
		return e.stream.Send(requestHeadersReply(nil))
	}
	shown, err := requestOf(e.ctx, message)
	if err != nil {
		return e.refuseSetUp("the route names a pack in metadata that cannot be read; remove its toolgate-pack annotation, and give it hostnames")
	}
	if shown.Method == "" {
		return e.refuseSetUp("ext_proc got a request without its method; leave forward_rules unset")
	}
	e.request.shown = shown
	mode := e.config.GetRequestBodyMode()
	length, err := strconv.Atoi(shown.Header.Get("Content-Length"))
	isEmpty := err == nil && length == 0
	switch {
	case message.GetRequestHeaders().GetEndOfStream() || isEmpty:
		return e.judgeHeaders(httpbody.Exact)
	case isTunnel(shown):
		return e.judgeTunnel()
	case mode != buffered && mode != duplex:
		return e.judgeHeaders(httpbody.Unbuffered)
	case length > e.server.engine.MaxBody():
		return e.judgeHeaders(httpbody.OverSize)
	}
	e.request.phase = awaitingBody
	e.memory.request = e.server.engine.Limiter().Reserve()
	if mode == duplex { // the headers would leave with their answer
		e.memory.upload = e.server.responses.ReserveBuffer(true)
		return nil
	}
	return e.stream.Send(requestHeadersReply(nil))
}

// isTunnel reports whether a request's body begins only once it is answered, as a WebSocket's does.
func isTunnel(shown *engine.Request) bool {
	head := httpbody.Request{Method: shown.Method, Header: shown.Header}
	return head.CheckInspectable(0) != nil
}

// judgeHeaders decides on a request without its body.
func (e *exchange) judgeHeaders(delivery httpbody.Delivery) error {
	answer, change := e.check(nil, delivery)
	if !answer.Allowed() {
		return e.deny(answer)
	}
	return e.stream.Send(requestHeadersReply(change))
}

// judgeTunnel closes the stream of one that is allowed, which only a pack in
// shadow or a route that is not read does. Envoy would wait for its end.
func (e *exchange) judgeTunnel() error {
	if err := e.judgeHeaders(httpbody.Exact); err != nil {
		return err
	}
	if e.request.phase == allowed && e.config.GetRequestBodyMode() != duplex {
		return errPassed
	}
	return nil
}

// check asks the engine. If the request is allowed, it also returns what must change in its headers.
func (e *exchange) check(body []byte, delivery httpbody.Delivery) (*engine.Answer, *procv3.HeaderMutation) {
	shown := e.request.shown
	shown.Body = body
	shown.Delivery = delivery
	answer := e.server.engine.Check(e.ctx, shown)
	e.request = request{phase: ended}
	if !answer.Allowed() {
		return &answer, nil
	}
	e.request = request{phase: allowed, exchange: answer.Exchange, clientHeader: http.Header{}}
	for _, header := range answer.ClientHeaders() {
		e.request.clientHeader.Set(header.Name, header.Value)
	}
	markProbe(&answer, e.request.clientHeader)
	return &answer, upstreamMutation(&answer, shown)
}

func upstreamMutation(answer *engine.Answer, shown *engine.Request) *procv3.HeaderMutation {
	header := http.Header{}
	for _, name := range filters.HeadersToRemove(answer, shown) {
		header[name] = nil
	}
	for _, set := range filters.UpstreamHeaders(answer, shown) {
		header[set.Name] = []string{set.Value}
	}
	if answer.Body != nil {
		header["content-length"] = []string{strconv.Itoa(len(answer.Body))}
	}
	return mutation(header)
}

// markProbe tells `toolgate doctor` which way its request came.
func markProbe(answer *engine.Answer, header http.Header) {
	if answer.Exchange.Probe {
		header.Set(probe.AloneHeader, "1")
	}
}

func (e *exchange) deny(answer *engine.Answer) error {
	reply := answer.Reply
	markProbe(answer, reply.Header)
	return e.refuseRequest(engine.Release{Status: reply.Status, Header: reply.Header, Body: []byte(reply.Body)})
}

// refuseSetUp is for a request of which too little is shown to choose a pack, or to word a denial.
func (e *exchange) refuseSetUp(cause string) error {
	return e.refuseRequest(engine.Release{Status: http.StatusInternalServerError, Body: []byte("toolgate: " + cause + "\n")})
}

// refuseRequest has Envoy answer the client, and send the upstream nothing.
func (e *exchange) refuseRequest(release engine.Release) error {
	e.leaveRequest()
	e.request.phase = ended
	e.judged = true
	return e.stream.Send(immediateReply(release, "toolgate_refused_request"))
}

// leaveRequest forgets a request whose body will not be judged.
func (e *exchange) leaveRequest() {
	if e.request.phase == awaitingBody {
		e.request = request{phase: ended}
		e.memory.upload.Release()
	}
}
