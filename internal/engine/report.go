package engine

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const maxDispatchID = 1024

var errUnknownCall = tool.Errorf(decision.UnknownCall,
	"no call of this caller was let through under this id; send the decision_id of an allow, with the same token")

// dispatchSuffix ends the id of a call that an application runs itself, so
// that any replica can judge its result with no state.
func dispatchSuffix(packName, toolName, caller string) string {
	encode := base64.RawURLEncoding.EncodeToString
	digest := sha256.Sum256([]byte(caller))
	return "." + encode([]byte(packName)) + "." + encode([]byte(toolName)) + "." + encode(digest[:9])
}

// parseDispatchID returns empty names for any other id.
func parseDispatchID(id string) (packName, toolName string) {
	parts := strings.Split(id, ".")
	if len(parts) != 4 || len(parts[0]) != len(rand.Text()) || len(id) > maxDispatchID {
		return "", ""
	}
	decode := func(part string) string {
		text, _ := base64.RawURLEncoding.DecodeString(part) // the id is compared whole later
		return string(text)
	}
	return decode(parts[1]), decode(parts[2])
}

// Report judges how a call ended that an application ran itself. id is that of
// the decision that allowed it. The request must come from the same caller, and
// its body is {"result": …} or {"error": "timeout" | "failed" | "not_run"}.
// If the result was redacted, the decision has it as the model may get it.
func (e *Engine) Report(ctx context.Context, id string, request *Request) decision.Decision {
	packName, toolName := parseDispatchID(id)
	r := &Response{
		engine:   e,
		pack:     pack.Named(e.Packs(), packName),
		head:     Head{Status: http.StatusOK},
		decision: decision.Decision{ID: tool.Display(id), Stage: decision.StageResult},
		exchange: Exchange{
			Tool:      toolName,
			Host:      request.Host,
			Path:      request.Path,
			RequestID: request.Header.Get("X-Request-Id"),
			Trace:     request.trace(),
		},
	}
	text, err := r.judgeReport(ctx, id, request)
	var redacted []byte
	if err != nil {
		r.refuse(err)
	} else if text != "" {
		redacted = r.redactReport(ctx, text)
	}
	r.finish(ctx)
	d := r.Decision()
	d.Result = redacted
	return d
}

// judgeReport also returns the result's JSON, if there is one.
func (r *Response) judgeReport(ctx context.Context, id string, request *Request) (string, error) {
	if r.pack == nil {
		return "", errUnknownCall
	}
	caller, err := identify(ctx, r.pack, request, false, r.engine.options.Now())
	r.decision.ID = id
	r.decision.Pack = r.pack.Label()
	r.decision.Caller = tool.KnownID(&caller)
	r.exchange.setCaller(&caller, false)
	r.shadow = r.pack.Shadow()
	if err != nil && !onlyReports(err) {
		return "", err
	}
	toolName := r.exchange.Tool
	if !strings.HasSuffix(id, dispatchSuffix(r.pack.Name(), toolName, caller.ID)) {
		return "", errUnknownCall
	}
	workspace := r.workspace(ctx)
	defer workspace.Release()
	result, text, err := readReport(request, r.engine.options.MaxBody, &workspace)
	if err != nil || !r.pack.Enabled() {
		return "", err
	}
	r.inLedger = len(r.pack.Chain().Keys(&tool.Call{Name: toolName}, &caller)) > 0
	r.judgeResult(ctx, resultPart(toolName, result, &tool.StoredResult{Body: []byte(text)}))
	return text, r.rememberReport(ctx, &result)
}

func readReport(request *Request, limit int, workspace *httpbody.Workspace) (tool.Result, string, error) {
	if err := request.checkInspectable(request.Path, limit); err != nil {
		return tool.Result{}, "", err
	}
	body, err := httpbody.Decompress(request.Header["Content-Encoding"], request.Body, limit, workspace)
	if err != nil {
		return tool.Result{}, "", err
	}
	report := string(body)
	if err := workspace.GrowForTree(report); err != nil {
		return tool.Result{}, "", err
	}
	return protocol.ReadReport(report)
}
