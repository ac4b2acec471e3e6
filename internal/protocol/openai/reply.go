package openai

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

// errorBody is what OpenAI's SDKs raise a readable error from.
func errorBody(denial *wire.Denial) string {
	return `{"error":` + errorObject(denial) + `}`
}

func errorObject(denial *wire.Denial) string {
	return fmt.Sprintf(`{"message":%s,"type":%q,"param":null,"code":%q}`,
		strictjson.Quote(denial.Reason()), errorType(denial.Status()), denial.Code)
}

func errorType(status int) string {
	switch {
	case status == http.StatusUnauthorized:
		return "authentication_error"
	case status == http.StatusForbidden:
		return "permission_error"
	case status >= http.StatusInternalServerError:
		return "server_error"
	default:
		return "invalid_request_error"
	}
}
