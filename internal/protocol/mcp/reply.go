package mcp

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

// JSON-RPC's error codes.
const (
	rpcParseError     = -32700
	rpcInvalidRequest = -32600
	rpcHeaderMismatch = -32020 // MCP's own
)

// Deny answers a call with a tool error under HTTP 200, which the model
// can act on and the session survives.
func (Protocol) Deny(d *wire.Denial, reply *decision.Reply) {
	var answers []string
	answersCall := false
	text := strictjson.Quote(d.Reason())
	// A 401 starts a client's sign-in, and the specification asks for the 400 of a mismatch.
	needsStatus := d.Client.StatusOnly || d.Code == decision.Unauthenticated || rpcCode(d) == rpcHeaderMismatch
	for _, request := range d.Client.Requests {
		switch {
		case request.ID == "": // a notification takes no answer
		case request.Method == MethodCall && !needsStatus:
			answers = append(answers, toolError(d, request.ID, text))
			answersCall = true
		default:
			answers = append(answers, rpcError(d, request.ID, text))
		}
	}
	switch {
	case len(answers) == 0:
		reply.Body = rpcError(d, "null", text)
	case d.Client.Batch:
		reply.Body = "[" + strings.Join(answers, ",") + "]"
	default:
		reply.Body = answers[0]
	}
	// Under another status, some clients drop the error's text, or their session.
	refusesItem := isItemCode(d.Code) && len(answers) > 0 && !needsStatus
	if answersCall || refusesItem {
		reply.Status = http.StatusOK
	}
}

// Replay answers a repeated call with the first one's result.
func (Protocol) Replay(d *wire.Denial, reply *decision.Reply) {
	if len(d.Client.Requests) == 0 { // a plain call that was sent to an MCP path
		return
	}
	reply.Header.Set("Content-Type", "application/json")
	id := d.Client.Requests[0].ID
	if id == "" { // a notification takes no answer
		reply.Status = http.StatusAccepted
		reply.Body = ""
		return
	}
	reply.Status = http.StatusOK
	reply.Body = rpcResult(id, storedResult(d))
}

// storedResult is the stored result in a form that a client of any revision of MCP takes.
func storedResult(d *wire.Denial) string {
	switch {
	case d.Stored != nil && d.Stored.IsRPC:
		return withResultType(wire.Value{Raw: string(d.Stored.Body)})
	case d.Stored == nil || len(d.Result) == 0:
		// If the tool has an outputSchema, clients raise on a success with no structuredContent, and the text is lost.
		return ownResult(d, strictjson.Quote(wire.ResultNotKept(d)), `"isError":true,`)
	default: // a person gave it
		return ownResult(d, strictjson.Quote(string(d.Result)), `"structuredContent":`+string(d.Result)+",")
	}
}

// withResultType completes a result from a revision that has no resultType, which later ones require.
func withResultType(result wire.Value) string {
	const key = "resultType"
	kind, _ := result.Get(key)
	if !result.IsObject() || kind.Present() {
		return result.Raw
	}
	var members []string
	for name, member := range result.Members() {
		if !strictjson.SameKey(name, key) {
			members = append(members, strictjson.Quote(name)+":"+member.Raw)
		}
	}
	members = append(members, `"resultType":"complete"`)
	return "{" + strings.Join(members, ",") + "}"
}

func toolError(d *wire.Denial, id, text string) string {
	return rpcResult(id, ownResult(d, text, `"isError":true,`))
}

func rpcResult(id, result string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"result":` + result + `}`
}

// ownResult is a tool's result that toolgate writes. Each of the members ends in a comma.
func ownResult(d *wire.Denial, text, members string) string {
	const form = `{"resultType":"complete",%s"content":[{"type":"text","text":%s}],"_meta":{"toolgate/decision":%s}}`
	return fmt.Sprintf(form, members, text, summary(d))
}

func rpcCode(d *wire.Denial) int {
	switch {
	case d.Code == decision.AmbiguousBody && errors.Is(d.Cause, wire.ErrHeaderMismatch):
		return rpcHeaderMismatch
	case d.Code == decision.MalformedBody && !errors.Is(d.Cause, errNotMessage):
		return rpcParseError
	default:
		return rpcInvalidRequest
	}
}

func rpcError(d *wire.Denial, id, text string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s,"data":%s}}`, id, rpcCode(d), text, summary(d))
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
