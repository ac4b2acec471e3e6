package cases

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

// Respond gives the engine a whole response to a request that it allowed. It
// returns what the client would get, and the decision on the response or, if
// the pack does not read it, that on the request.
func Respond(ctx context.Context, e *engine.Engine, asked *engine.Answer, head engine.Head, body []byte) (decision.Decision, []byte) {
	response := e.Respond(asked.Exchange)
	head.HasBody = len(body) > 0
	reading, release := response.Headers(ctx, head)
	switch reading {
	case engine.Pass:
		release.Body = body
	case engine.ReadWhole, engine.ReadStream:
		release = response.Feed(ctx, body, true)
	default:
	}
	if !asked.Exchange.ReadsResponse() {
		return asked.Decision, release.Body
	}
	return response.Decision(), release.Body
}

// An exchange is a request that was allowed, and may be answered.
type exchange struct {
	sentRequest
	request engine.Request
	verdict engine.Answer
}

// answer gives the engine the step's answer to the request, and returns its decision on that.
func (x *exchange) answer(ctx context.Context, e *engine.Engine, s *step) (decision.Decision, error) {
	if s.Result.IsSet() && x.verdict.Stage != decision.StageCall {
		return decision.Decision{}, errors.New("a result answers a call, and the request is none; write response instead")
	}
	if x.request.Transport.Dispatch {
		report := x.request
		report.Body = reportBody(s)
		return e.Report(ctx, x.verdict.ID, &report), nil
	}
	head, body := x.response(s)
	judged, _ := Respond(ctx, e, &x.verdict, head, body)
	return judged, nil
}

// reportBody writes a step's answer as an application reports it.
func reportBody(s *step) []byte {
	switch {
	case s.Result.IsSet():
		return fmt.Appendf(nil, `{"result":%s}`, s.Result.Value.JSON())
	case s.hasRawResponse():
		return s.replyBody
	default:
		return fmt.Appendf(nil, `{"error":%q}`, s.Error.Value)
	}
}

// response writes a step's answer as an upstream sends it.
func (x *exchange) response(s *step) (engine.Head, []byte) {
	if s.hasRawResponse() {
		header := http.Header{"Content-Type": {s.ContentType}}
		return engine.Head{Status: s.Status.Or(http.StatusOK), Header: header}, s.replyBody
	}
	head, body := x.compose(s)
	head.Header = http.Header{"Content-Type": {"application/json"}}
	return head, body
}

// compose makes up a response in the request's protocol.
func (x *exchange) compose(s *step) (engine.Head, []byte) {
	const proposal = `{"object":"response","status":"completed","output":[{"type":"function_call","call_id":"call_1","name":%s,"arguments":%s}]}`
	ok := engine.Head{Status: http.StatusOK}
	requests := x.verdict.Exchange.Requests
	isMCP := len(requests) > 0
	rpc := func(result string) []byte {
		return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":%s}`, requests[0].ID, result)
	}
	switch {
	case s.Error.Value == "timeout":
		return engine.Head{Status: http.StatusGatewayTimeout, BrokenOff: true}, nil
	case s.Error.Value == "not_run":
		return engine.Head{Status: http.StatusServiceUnavailable, Unreached: true}, nil
	case s.Error.IsSet() && isMCP:
		return ok, rpc(`{"isError":true,"content":[{"type":"text","text":"failed"}]}`)
	case s.Error.IsSet():
		return engine.Head{Status: http.StatusInternalServerError}, nil
	case s.Propose.IsSet() && x.converses():
		return ok, x.conversationReply()
	case s.Propose.IsSet():
		return ok, fmt.Appendf(nil, proposal, strictjson.Quote(s.Propose.Value), strictjson.Quote(x.arguments()))
	case s.List.IsSet() && isMCP:
		return ok, rpc(`{"tools":[` + listOf(s.List.Value, listedTool) + `]}`)
	case s.makesUpResponse() && isMCP:
		return ok, rpc(s.itemListing())
	case isMCP:
		return ok, rpc(`{"content":[],"structuredContent":` + string(s.Result.Value.JSON()) + `}`)
	default:
		return ok, s.Result.Value.JSON()
	}
}

func listedTool(name string) string {
	return `{"name":` + strictjson.Quote(name) + `,"inputSchema":{"type":"object"}}`
}
