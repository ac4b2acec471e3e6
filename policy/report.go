package policy

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/policy/decision"
)

// dispatchSuffix ends the id of a call that an application runs itself, so
// that any replica can judge its result with no state.
func dispatchSuffix(pack, tool, caller string) string {
	digest := sha256.Sum256([]byte(caller))
	encode := base64.RawURLEncoding.EncodeToString
	return "." + encode([]byte(pack)) + "." + encode([]byte(tool)) + "." + encode(digest[:9])
}

func dispatched(id string) (pack, tool string) {
	parts := strings.Split(id, ".")
	if len(parts) != 4 || len(parts[0]) != len(rand.Text()) || len(id) > 1024 {
		return "", ""
	}
	packName, _ := base64.RawURLEncoding.DecodeString(parts[1]) // the id is compared whole later
	toolName, _ := base64.RawURLEncoding.DecodeString(parts[2])
	return string(packName), string(toolName)
}

// Report judges how a call ended that was allowed with [ViaDispatch]. id is
// that decision's. The request must come from the same caller, and its body is
// {"result": …} or {"error": "timeout" | "failed" | "not_run"}.
func (e *Engine) Report(ctx context.Context, id string, request Request) Decision {
	pack, tool := dispatched(id)
	r := &Response{
		engine: e, pack: e.packNamed(pack), head: Head{Status: http.StatusOK},
		ticket:   ticket{Tool: tool, Host: request.Host, Path: request.Path, RequestID: request.Header.Get("X-Request-Id"), Trace: request.trace()},
		decision: Decision{ID: dialect.Display(id), Stage: decision.StageResult},
	}
	if fault := r.report(ctx, id, &request); fault != nil {
		r.object(fault)
	}
	r.finish(ctx)
	return r.Decision()
}

func unknownCall() *dialect.Fault {
	return dialect.Faultf(decision.UnknownCall, "no call of this caller was let through under this id; send the decision_id of an allow, with the same token")
}

func (r *Response) report(ctx context.Context, id string, request *Request) *dialect.Fault {
	if r.pack == nil {
		return unknownCall()
	}
	c := check{engine: r.engine, request: *request, pack: r.pack, route: &dispatchRoute, now: r.engine.options.Now()}
	caller, fault := c.identify(ctx)
	r.decision.ID = id
	r.decision.Pack = r.pack.label
	r.decision.Caller = caller.ID
	r.ticket.Caller = caller.ID
	r.ticket.Scopes = caller.Scopes
	r.ticket.Groups = caller.Groups
	r.watching = r.pack.shadow
	if fault != nil {
		return fault
	}
	if !strings.HasSuffix(id, dispatchSuffix(r.pack.name, r.ticket.Tool, caller.ID)) {
		return unknownCall()
	}
	if fault := c.outOfSight(); fault != nil {
		return fault
	}
	room := r.workroom(ctx)
	defer room.Leave()
	body, fault := dialect.Decompress(request.Header["Content-Encoding"], request.Body, r.engine.options.MaxBody, room.take)
	report := string(body)
	if fault == nil {
		fault = room.forTree(report)
	}
	if fault != nil {
		return fault
	}
	result, text, fault := dialect.ReadReport(report)
	if fault == nil && r.pack.enabled {
		r.inLedger = len(r.pack.chain.Keys(&dialect.Call{Name: r.ticket.Tool})) > 0
		r.judgeResult(ctx, r.ticket.Tool, result, &decision.Stored{Body: []byte(text)})
	}
	return fault
}
