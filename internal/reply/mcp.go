package reply

import (
	"fmt"
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

// JSON-RPC's error codes.
const (
	rpcParseError     = -32700
	rpcInvalidRequest = -32600
)

// mcpDenial answers a call with a tool error under HTTP 200, which the model
// can act on and the session survives.
func mcpDenial(d *wire.Denial, response Response) Response {
	var answers []string
	answersCall := false
	text := strictjson.Quote(d.Reason())
	needsStatus := d.Client.StatusOnly || d.Code == decision.Unauthenticated // a 401 starts a client's sign-in
	for _, request := range d.Client.Requests {
		switch {
		case request.ID == "": // a notification takes no answer
		case request.Method == dialect.MethodCall && !needsStatus:
			answers = append(answers, toolError(d, request.ID, text))
			answersCall = true
		default:
			answers = append(answers, rpcError(d, request.ID, text))
		}
	}
	switch {
	case len(answers) == 0:
		response.Body = rpcError(d, "null", text)
	case d.Client.Batch:
		response.Body = "[" + strings.Join(answers, ",") + "]"
	default:
		response.Body = answers[0]
	}
	if answersCall {
		response.Status = http.StatusOK
	}
	return response
}

func toolError(d *wire.Denial, id, text string) string {
	return rpcResult(id, ownResult(d, text, `"isError":true,`))
}

func rpcResult(id, result string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"result":` + result + `}`
}

// ownResult is a tool's result that toolgate writes. Each of the members ends in a comma.
func ownResult(d *wire.Denial, text, members string) string {
	return fmt.Sprintf(`{"resultType":"complete",%s"content":[{"type":"text","text":%s}],"_meta":{"toolgate/decision":%s}}`, members, text, summary(d))
}

func rpcError(d *wire.Denial, id, text string) string {
	code := rpcInvalidRequest
	if d.Code == decision.MalformedBody {
		code = rpcParseError
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s,"data":%s}}`, id, code, text, summary(d))
}

// summary is for programs, since MCP clients hide a response's headers.
func summary(d *wire.Denial) string {
	text := fmt.Sprintf(`{"verdict":%q,"code":%q,"decision_id":%q`, d.Verdict, d.Code, d.ID)
	if d.Effect != "" {
		text += fmt.Sprintf(`,"effect":%q`, d.Effect)
	}
	if d.ApprovalID != "" {
		text += fmt.Sprintf(`,"approval_id":%q`, d.ApprovalID)
	}
	return text + "}"
}
