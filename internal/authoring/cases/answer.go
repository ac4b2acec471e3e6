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
func Respond(ctx context.Context, gate *engine.Engine, asked *engine.Answer, head engine.Head, body []byte) (decision.Decision, []byte) {
	response := gate.Respond(asked.Exchange)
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
	sending
	request  engine.Request
	decision engine.Answer
}

func (x *exchange) answer(ctx context.Context, gate *engine.Engine, s *step) (decision.Decision, error) {
	isRaw := s.Response.IsSet() || s.ResponseFile.IsSet()
	if s.Result.IsSet() && x.decision.Stage != decision.StageCall {
		return decision.Decision{}, errors.New("a result answers a call, and the request is none; write response instead")
	}
	if x.request.Transport.Dispatch {
		report := x.request
		report.Body = s.replyBody
		if s.Result.IsSet() {
			report.Body = fmt.Appendf(nil, `{"result":%s}`, s.Result.Value.JSON())
		} else if !isRaw {
			report.Body = fmt.Appendf(nil, `{"error":%q}`, s.Error.Value)
		}
		return gate.Report(ctx, x.decision.ID, &report), nil
	}
	head := engine.Head{Status: s.Status.Or(http.StatusOK), Header: http.Header{"Content-Type": {s.ContentType}}}
	body := s.replyBody
	if !isRaw {
		head, body = x.compose(s)
		head.Header = http.Header{"Content-Type": {"application/json"}}
	}
	judged, _ := Respond(ctx, gate, &x.decision, head, body)
	return judged, nil
}

// compose writes an answer as the request's protocol has it.
func (x *exchange) compose(s *step) (engine.Head, []byte) {
	ok := engine.Head{Status: http.StatusOK}
	requests := x.decision.Exchange.Requests
	rpc := func(format string, args ...any) []byte {
		return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":%s}`, requests[0].ID, fmt.Sprintf(format, args...))
	}
	switch isMCP := len(requests) > 0; {
	case s.Error.Value == "timeout":
		return engine.Head{Status: http.StatusGatewayTimeout, BrokenOff: true}, nil
	case s.Error.Value == "not_run":
		return engine.Head{Status: http.StatusServiceUnavailable, Unreached: true}, nil
	case s.Error.IsSet() && isMCP:
		return ok, rpc(`{"isError":true,"content":[{"type":"text","text":"failed"}]}`)
	case s.Error.IsSet():
		return engine.Head{Status: http.StatusInternalServerError}, nil
	case s.Propose.IsSet():
		return ok, fmt.Appendf(nil, `{"object":"response","status":"completed","output":[{"type":"function_call","call_id":"call_1","name":%s,"arguments":%s}]}`,
			strictjson.Quote(s.Propose.Value), strictjson.Quote(x.arguments()))
	case s.List.IsSet() && isMCP:
		return ok, rpc(`{"tools":[%s]}`, listOf(s.List.Value, func(name string) string {
			return `{"name":` + strictjson.Quote(name) + `,"inputSchema":{"type":"object"}}`
		}))
	case isMCP:
		return ok, rpc(`{"content":[],"structuredContent":%s}`, s.Result.Value.JSON())
	default:
		return ok, s.Result.Value.JSON()
	}
}
