package bedrock

import (
	"net/http"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

// Deny implements wire.RequestProtocol.
func (Protocol) Deny(denial *wire.Denial, reply *decision.Reply) {
	reply.Header.Set("X-Amzn-Errortype", errorType(reply.Status))
	reply.Body = errorBody(denial)
}

// errorBody is what AWS's SDKs raise a readable error from.
func errorBody(denial *wire.Denial) string {
	return `{"message":` + strictjson.Quote(denial.Reason()) + `}`
}

// errorType chooses the class of the exception that they raise.
func errorType(status int) string {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return "AccessDeniedException"
	case status == http.StatusServiceUnavailable:
		return "ServiceUnavailableException"
	case status >= http.StatusInternalServerError:
		return "InternalServerException"
	default:
		return "ValidationException"
	}
}
