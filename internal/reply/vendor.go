package reply

import (
	"fmt"
	"net/http"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
)

// errorNames are each vendor's words for a status.
type errorNames struct{ openAI, anthropic, gemini, bedrock string }

func namesFor(status int) errorNames {
	switch {
	case status == http.StatusUnauthorized:
		return errorNames{"authentication_error", "authentication_error", "UNAUTHENTICATED", "AccessDeniedException"}
	case status == http.StatusForbidden:
		return errorNames{"permission_error", "permission_error", "PERMISSION_DENIED", "AccessDeniedException"}
	case status == http.StatusRequestEntityTooLarge:
		return errorNames{"invalid_request_error", "request_too_large", "INVALID_ARGUMENT", "ValidationException"}
	case status == http.StatusServiceUnavailable:
		return errorNames{"server_error", "api_error", "UNAVAILABLE", "ServiceUnavailableException"}
	case status >= http.StatusInternalServerError:
		return errorNames{"server_error", "api_error", "INTERNAL", "InternalServerException"}
	default:
		return errorNames{"invalid_request_error", "invalid_request_error", "INVALID_ARGUMENT", "ValidationException"}
	}
}

// errorBody is what the vendor's own SDK raises a readable error from.
func errorBody(api string, d *wire.Denial, status int) string {
	message := strictjson.Quote(d.Reason())
	names := namesFor(status)
	switch api {
	case dialect.Anthropic:
		return fmt.Sprintf(`{"type":"error","error":{"type":%q,"message":%s},"request_id":%q}`, names.anthropic, message, d.ID)
	case dialect.Gemini:
		return fmt.Sprintf(`{"error":{"code":%d,"message":%s,"status":%q}}`, status, message, names.gemini)
	case dialect.Bedrock, dialect.Cohere:
		return `{"message":` + message + `}`
	case dialect.Ollama:
		return `{"error":` + message + `}`
	default:
		return `{"error":` + openAIError(d, status) + `}`
	}
}

func openAIError(d *wire.Denial, status int) string {
	return fmt.Sprintf(`{"message":%s,"type":%q,"param":null,"code":%q}`, strictjson.Quote(d.Reason()), namesFor(status).openAI, d.Code)
}
