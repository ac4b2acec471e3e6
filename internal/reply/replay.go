package reply

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

// replay answers a repeated call with the first one's result.
func replay(d *decision.Decision) Response {
	notKept := strictjson.Quote("This call ran before and its action did happen, so toolgate did not run it again. " +
		"Its result was not stored: it was over 1 MiB or not text, or a person confirmed the action without one. Decision " + d.ID + ".")
	response, stored := Response{Status: http.StatusOK, Headers: ClientHeaders(d)}, d.Wire.Stored
	contentType := "application/json"
	switch {
	case len(d.Wire.Requests) > 0 && d.Wire.Requests[0].ID == "": // a notification takes no answer
		response.Status = http.StatusAccepted
	case len(d.Wire.Requests) > 0:
		response.Body = fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, d.Wire.Requests[0].ID, toolResult(d, notKept))
	case stored == nil || !utf8.Valid(stored.Body): // Envoy takes only text from a check
		response.Body = `{"message":` + notKept + `}`
	default:
		response.Status, response.Body, contentType = cmp.Or(stored.Status, http.StatusOK), string(stored.Body), stored.ContentType
	}
	if d.Wire.StatusOnly {
		response.Status = http.StatusConflict
	}
	if contentType != "" {
		response.Headers = append(response.Headers, Header{"content-type", strings.ToValidUTF8(contentType, "")})
	}
	return response
}

// toolResult dresses a result that a person gave as one of MCP's.
func toolResult(d *decision.Decision, notKept string) string {
	const form = `{"resultType":"complete","content":[{"type":"text","text":%s}],%s"_meta":{"toolgate/decision":%s}}`
	switch stored := d.Wire.Stored; {
	case stored == nil:
		return fmt.Sprintf(form, notKept, "", summary(d))
	case stored.IsMCP:
		return string(stored.Body)
	case len(d.Result) == 0:
		return fmt.Sprintf(form, `""`, "", summary(d))
	default:
		return fmt.Sprintf(form, strictjson.Quote(string(d.Result)), `"structuredContent":`+string(d.Result)+",", summary(d))
	}
}
