package reply

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"

	"toolgate.example/toolgate/policy/decision"
)

const maxReasons = 10

// A Response stands in for the upstream's.
type Response struct {
	Status  int
	Headers []Header
	Body    string
}

// Denial answers a request that was not allowed. The status may be 200.
func Denial(d *decision.Decision) Response {
	if d.Verdict == decision.Replay {
		return replay(d)
	}
	response := Response{
		Status:  cmp.Or(d.Wire.Status, d.Code.Status()),
		Headers: append(ClientHeaders(d), Header{"content-type", "application/json"}),
	}
	if !retryHelps(d.Code) {
		response.Headers = append(response.Headers, Header{"x-should-retry", "false"})
	}
	if d.Wire.RetryAfter > 0 {
		response.Headers = append(response.Headers, Header{"retry-after", strconv.Itoa(int(math.Ceil(d.Wire.RetryAfter.Seconds())))})
	}
	if d.Code == decision.Unauthenticated {
		challenge := `Bearer realm="toolgate"`
		if d.Wire.BadToken {
			challenge += `, error="invalid_token"`
		}
		response.Headers = append(response.Headers, Header{"www-authenticate", challenge})
	}
	switch d.Wire.API {
	case decision.MCP:
		return mcpDenial(d, response)
	case decision.Bedrock:
		response.Headers = append(response.Headers, Header{"x-amzn-errortype", namesFor(response.Status).bedrock})
	default:
	}
	response.Body = errorBody(d.Wire.API, d, response.Status)
	return response
}

func retryHelps(code decision.Code) bool {
	return code.Status() == http.StatusServiceUnavailable || code == decision.InFlight || code == decision.BudgetExceeded
}

// Explain words a refusal for a person or a model.
func Explain(d *decision.Decision) string {
	var reasons []string
	for _, finding := range d.Findings {
		if finding.Enforced() {
			reasons = append(reasons, strings.TrimSuffix(finding.Message, "."))
		}
	}
	if more := len(reasons) - maxReasons; more > 0 {
		reasons = append(reasons[:maxReasons], fmt.Sprintf("and %d more", more))
	}
	text := fmt.Sprintf("Blocked by toolgate (%s): %s. Decision %s.", d.Code, strings.Join(reasons, "; "), d.ID)
	return strings.ToValidUTF8(text, "\uFFFD")
}
