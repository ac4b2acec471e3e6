package gemini

import (
	"fmt"
	"net/http"

	"toolgate.example/toolgate/internal/protocol/wire"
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
