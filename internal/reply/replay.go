package reply

import (
	"cmp"
	"net/http"
	"strings"
	"unicode/utf8"

	"toolgate.example/toolgate/internal/headers"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
)

// replay answers a repeated call with the first one's result.
func replay(d *wire.Denial) Response {
	notKept := strictjson.Quote("This call ran before and its action did happen, so toolgate did not run it again; do not repeat it. " +
		"Its result was not stored: it was over 1 MiB or not text, or a person confirmed the action without one. Decision " + d.ID + ".")
	response := Response{Status: http.StatusOK, Headers: headers.ForClient(&d.Decision)}
	stored := d.Stored
	contentType := "application/json"
	switch {
	case len(d.Client.Requests) > 0 && d.Client.Requests[0].ID == "": // a notification takes no answer
		response.Status = http.StatusAccepted
	case len(d.Client.Requests) > 0:
		response.Body = rpcResult(d.Client.Requests[0].ID, toolResult(d, notKept))
	case stored == nil || !utf8.Valid(stored.Body): // Envoy takes only text from a check
		response.Body = `{"message":` + notKept + `}`
	default:
		response.Status = cmp.Or(stored.Status, http.StatusOK)
		response.Body = string(stored.Body)
		contentType = stored.ContentType
	}
	if d.Client.StatusOnly {
		response.Status = http.StatusConflict
	}
	if contentType != "" {
		response.Headers = append(response.Headers, headers.Header{Name: "content-type", Value: strings.ToValidUTF8(contentType, "")})
	}
	return response
}

// toolResult is the stored result in a form that a client of any revision of MCP takes.
func toolResult(d *wire.Denial, notKept string) string {
	switch stored := d.Stored; {
	case stored != nil && stored.IsRPC:
		// The first call may have been of a revision that has no resultType, which later ones require.
		result := strictjson.Value{Raw: string(stored.Body)}
		if result.IsObject() && !at(result, "resultType").Present() {
			return with(result, member{"resultType", `"complete"`})
		}
		return result.Raw
	case stored == nil || len(d.Result) == 0:
		// If the tool has an outputSchema, clients raise on a success with no structuredContent, and the text is lost.
		return ownResult(d, notKept, `"isError":true,`)
	default: // a person gave it
		return ownResult(d, strictjson.Quote(string(d.Result)), `"structuredContent":`+string(d.Result)+",")
	}
}
