package anthropic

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

// errorBody is what Anthropic's SDKs raise a readable error from.
func errorBody(denial *wire.Denial) string {
	return fmt.Sprintf(`{"type":"error","error":{"type":%q,"message":%s},"request_id":%q}`,
		errorType(denial.Status()), strictjson.Quote(denial.Reason()), denial.ID)
}

func errorType(status int) string {
	switch {
	case status == http.StatusUnauthorized:
		return "authentication_error"
	case status == http.StatusForbidden:
		return "permission_error"
	case status == http.StatusRequestEntityTooLarge:
		return "request_too_large"
	case status >= http.StatusInternalServerError:
		return "api_error"
	default:
		return "invalid_request_error"
	}
}
