package extproc

import (
	"net/http"
	"time"

	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpbody"
)

// uploadTime is how long a body that comes in chunks may keep its share of memory.
const uploadTime = 2 * time.Minute

func (e *exchange) requestBody(message *procv3.ProcessingRequest) error {
	chunk := message.GetRequestBody().GetBody()
	end := message.GetRequestBody().GetEndOfStream()
	isDuplex := e.config.GetRequestBodyMode() == duplex
	phase := e.request.phase
	switch {
	case phase == ended: // sent before Envoy had our answer
		return nil
	case phase == unseen && ticketOf(message) == "":
		return e.refuseSetUp("ext_proc got a request's body without its headers; set request_header_mode: SEND " +
			"or, if ext_authz comes later, request_body_mode: NONE")
	case phase == awaitingBody && isDuplex:
		return e.gather(chunk, end)
	case phase == awaitingBody:
		return e.judgeBuffered(chunk, httpbody.Exact)
	case isDuplex:
		return e.sendRequestChunks(chunk, end)
	default:
		return e.stream.Send(requestBodyReply(nil, nil))
	}
}

// requestTrailers end a body none of whose chunks was marked as the last.
func (e *exchange) requestTrailers() error {
	if e.request.phase == awaitingBody {
		if err := e.endBeforeRequestTrailers(); err != nil {
			return err
		}
	}
	if e.request.phase == ended {
		return nil
	}
	return e.stream.Send(requestTrailersReply())
}

func (e *exchange) endBeforeRequestTrailers() error {
	if e.config.GetRequestBodyMode() == duplex {
		return e.judgeGathered(false)
	}
	// Envoy has sent no body, and only the answer to one can still change the headers.
	const text = "toolgate: the request has trailers and no body; leave them out, or send content-length: 0\n"
	return e.refuseRequest(engine.Release{Status: http.StatusBadRequest, Body: []byte(text)})
}

// judgeBuffered decides on a request whose body came in one message.
func (e *exchange) judgeBuffered(body []byte, delivery httpbody.Delivery) error {
	answer, change := e.check(body, delivery)
	switch {
	case !answer.Allowed():
		return e.deny(answer)
	case answer.Body == nil:
		return e.stream.Send(requestBodyReply(change, nil))
	default:
		e.reserveEdited(answer.Body)
		return e.stream.Send(requestBodyReply(change, rewrite(body, answer.Body)))
	}
}

// gather takes a chunk in full duplex, where Envoy keeps nothing of the body.
func (e *exchange) gather(chunk []byte, end bool) error {
	shown := e.request.shown
	size := len(shown.Body) + len(chunk)
	switch {
	case size > e.server.engine.MaxBody():
		return e.giveUpGathering(httpbody.OverSize, chunk, end)
	case !e.memory.upload.Grow(e.ctx, size):
		return e.giveUpGathering(httpbody.Shed, chunk, end)
	}
	shown.Body = append(shown.Body, chunk...)
	if end {
		return e.judgeGathered(true)
	}
	if size > httpbody.Free && e.request.deadline.IsZero() {
		e.request.deadline = time.Now().Add(uploadTime)
	}
	return nil
}

func (e *exchange) judgeGathered(end bool) error {
	defer e.memory.upload.Release()
	body := e.request.shown.Body
	if len(body) > httpbody.Free && !e.memory.upload.Finish(e.ctx, copiesOfChunk*len(body)) {
		return e.giveUpGathering(httpbody.Shed, nil, end)
	}
	answer, change := e.check(body, httpbody.Exact)
	if !answer.Allowed() {
		return e.deny(answer)
	}
	if answer.Body != nil {
		body = answer.Body
		e.memory.upload.Release() // so that it does not wait for itself
		e.reserveEdited(body)
	}
	if err := e.stream.Send(requestHeadersReply(change)); err != nil {
		return err
	}
	return e.sendRequestChunks(body, end)
}

// giveUpGathering judges a request without its body. If it is allowed all the
// same, as in shadow, what has come goes on, and chunk after it.
func (e *exchange) giveUpGathering(why httpbody.Delivery, chunk []byte, end bool) error {
	defer e.memory.upload.Release()
	gathered := e.request.shown.Body
	if err := e.judgeHeaders(why); err != nil || e.request.phase != allowed {
		return err
	}
	if err := e.sendRequestChunks(gathered, false); err != nil {
		return err
	}
	return e.sendRequestChunks(chunk, end)
}

func (e *exchange) sendRequestChunks(body []byte, end bool) error {
	return e.sendPieces(requestBodyReply, body, end)
}
