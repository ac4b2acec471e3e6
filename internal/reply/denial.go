// Package reply writes denials.
package reply

import (
	"math"
	"net/http"
	"strconv"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/headers"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/policy/decision"
)

// A Response stands in for the upstream's.
type Response struct {
	Status  int
	Headers []headers.Header
	Body    string
}

// Denial answers a request that was not allowed. The status may be 200.
func Denial(d *wire.Denial) Response {
	if d.Verdict == decision.Replay {
		return replay(d)
	}
	response := Response{
		Status:  d.Status(),
		Headers: append(headers.ForClient(&d.Decision), headers.Header{Name: "content-type", Value: "application/json"}),
	}
	if !retryHelps(d.Code) {
		response.Headers = append(response.Headers, headers.Header{Name: "x-should-retry", Value: "false"})
	}
	if d.RetryAfter > 0 {
		response.Headers = append(response.Headers, headers.Header{Name: "retry-after", Value: strconv.Itoa(int(math.Ceil(d.RetryAfter.Seconds())))})
	}
	if d.Code == decision.Unauthenticated {
		challenge := `Bearer realm="toolgate"`
		if d.BadToken {
			challenge += `, error="invalid_token"`
		}
		response.Headers = append(response.Headers, headers.Header{Name: "www-authenticate", Value: challenge})
	}
	switch d.Client.API {
	case dialect.MCP:
		return mcpDenial(d, response)
	case dialect.Bedrock:
		response.Headers = append(response.Headers, headers.Header{Name: "x-amzn-errortype", Value: namesFor(response.Status).bedrock})
	default:
	}
	response.Body = errorBody(d.Client.API, d, response.Status)
	return response
}

func retryHelps(code decision.Code) bool {
	return code.Status() == http.StatusServiceUnavailable || code == decision.InFlight || code == decision.BudgetExceeded
}
