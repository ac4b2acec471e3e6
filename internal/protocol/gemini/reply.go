package gemini

import (
	"fmt"
	"net/http"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

// Deny implements wire.RequestProtocol.
func (Protocol) Deny(denial *wire.Denial, reply *decision.Reply) {
	reply.Body = errorBody(denial)
}

// errorBody is what Google's SDKs raise a readable error from.
func errorBody(denial *wire.Denial) string {
	status := denial.Status()
	return fmt.Sprintf(`{"error":{"code":%d,"message":%s,"status":%q}}`, status, strictjson.Quote(denial.Reason()), statusName(status))
}

// statusName is the gRPC code that Google pairs with an HTTP status.
func statusName(status int) string {
	switch {
	case status == http.StatusUnauthorized:
		return "UNAUTHENTICATED"
	case status == http.StatusForbidden:
		return "PERMISSION_DENIED"
	case status == http.StatusServiceUnavailable:
		return "UNAVAILABLE"
	case status >= http.StatusInternalServerError:
		return "INTERNAL"
	default:
		return "INVALID_ARGUMENT"
	}
}

// errorEvents end a stream. Google's SDK for JavaScript, and so Gemini CLI,
// ignores an error in an event, and the CLI then asks again. So where a policy
// has decided, the same event also holds an answer that gives the reason.
func errorEvents(denial *wire.Denial, answer wire.Member) []stream.Event {
	body := errorBody(denial)
	if denial.Policy != "" {
		body = wire.With(wire.Value{Raw: body}, answer)
	}
	return []stream.Event{{Data: body}}
}

func reasonCandidates(denial *wire.Denial) string {
	const format = `[{"content":{"role":"model","parts":[{"text":%s}]},"finishReason":"OTHER"}]`
	return fmt.Sprintf(format, strictjson.Quote(denial.Reason()))
}
