package policy_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	core "toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpapi"
	"toolgate.example/toolgate/policy"
)

const sentMustBeTrue = `
routes: [{path: "/tools/{tool}", api: rest}]
policy:
  result-validation:
    schemas:
      send: {type: object, required: [sent], properties: {sent: {type: boolean}}}
`

func rpcResult(id, result string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"result":` + result + `}`
}

func fromMCP(request, contentType, body string) exchange {
	x := answered(request, contentType, body)
	x.request.Path = "/mcp"
	return x
}

func TestMCPResults(t *testing.T) {
	engine := engineFor(t, sentMustBeTrue)
	bad := `{"structuredContent":{"sent":"secret"}}`
	for message, want := range map[string]string{
		rpcResult("1", `{"content":[],"structuredContent":{"sent":true}}`):         "allow",
		rpcResult("1", `{"content":[{"type":"text","text":"{\"sent\":true}"}]}`):   "allow",
		rpcResult("1", `{"isError":true,"content":[{"type":"text","text":"no"}]}`): "allow",
		rpcResult("1", `{"resultType":"input_required","requestState":"a"}`):       "allow",
		`{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"no"}}`:          "allow",
		rpcResult("1", bad):                      "invalid_result",
		rpcResult(`"1"`, bad):                    "invalid_result",
		rpcResult("1.0", bad):                    "invalid_result",
		rpcResult("2", bad):                      "unreadable_response",
		rpcResult(`"0x1"`, `{"other":"secret"}`): "unreadable_response",
		rpcResult("1", `{"content":[{"type":"text","text":"secret"}]}`):                    "invalid_result",
		rpcResult("1", `{"resultType":"input_required",`+bad[1:]):                          "invalid_result",
		rpcResult("1", `{"structuredContent":{"sent":"secret","sent":true}}`):              "invalid_result",
		rpcResult("1", `{"resultType":"task","taskId":"secret"}`):                          "response_unavailable",
		rpcResult("1", `{"structuredContent":{"sent":true},"StructuredContent":"secret"}`): "unreadable_response",
	} {
		progress := "id: 1\ndata:\n\n" + sse(`{"jsonrpc":"2.0","method":"notifications/progress"}`)
		for contentType, body := range map[string]string{typeJSON: message, typeSSE: progress + sse(message)} {
			t.Run(body, func(t *testing.T) {
				got := fromMCP(mcpCall("send", "{}"), contentType, body).cutEveryWay(t, engine, want)
				if want != "allow" && (strings.Contains(got.body, "secret") || !strings.Contains(got.body, `"id":1`) || got.status != http.StatusOK) {
					t.Errorf("got %d %s", got.status, got.body)
				}
				if (want == "invalid_result" && !strings.Contains(got.body, "did happen")) || (contentType == typeSSE && !strings.HasPrefix(got.body, progress)) {
					t.Errorf("got %s", got.body)
				}
			})
		}
	}
}

func TestNullIsAResultSince2026(t *testing.T) {
	engine := engineFor(t, `policy: {result-validation: {schemas: {find: {type: [object, "null"]}}}}`)
	const rest = `"content":[{"type":"text","text":"Nobody."}],"structuredContent":null}`
	for result, want := range map[string]string{`{"resultType":"complete",` + rest: "allow", "{" + rest: "invalid_result"} {
		fromMCP(mcpCall("find", "{}"), typeJSON, rpcResult("1", result)).cutEveryWay(t, engine, want)
	}
}

func TestOnlyTheFailingResultOfABatchIsReplaced(t *testing.T) {
	request := "[" + mcpCall("send", "{}") + "," + strings.Replace(mcpCall("read", "{}"), `"id":1`, `"id":2`, 1) + "]"
	other := rpcResult("2", `{"content":[]}`)
	batch := "[" + other + "," + rpcResult("1", `{"structuredContent":"secret"}`) + "]"
	for contentType, body := range map[string]string{typeJSON: batch, typeSSE: sse(batch)} {
		got := fromMCP(request, contentType, body).cutEveryWay(t, engineFor(t, sentMustBeTrue), "invalid_result").body
		if !strings.Contains(got, other) || strings.Contains(got, "secret") || !json.Valid([]byte(strings.TrimPrefix(got, "data: "))) {
			t.Errorf("got %s", got)
		}
	}
}

func TestDirectResults(t *testing.T) {
	for _, c := range []struct {
		tool, body string
		status     int
		want       string
	}{
		{"send", "\ufeff{\"sent\":true}\r\n", 201, "allow"}, {"send", "secret", 500, "allow"}, {"read", "secret", 200, "allow"},
		{"send", `{"sent":"secret"}`, 201, "invalid_result"}, {"send", "secret", 200, "invalid_result"}, {"send", "", 204, "invalid_result"},
	} {
		x := answered("{}", typeJSON, c.body)
		x.request.Path = "/tools/" + c.tool
		x.status = c.status
		got := x.cutEveryWay(t, engineFor(t, sentMustBeTrue), c.want)
		if c.want != "allow" && (got.status != http.StatusBadGateway || strings.Contains(got.body, "secret")) {
			t.Errorf("got %d %s", got.status, got.body)
		}
	}
}

func TestACallWhoseResultCannotBeSeenIsRefused(t *testing.T) {
	engine := engineFor(t, sentMustBeTrue)
	for tool, want := range map[string]string{"send": "response_unavailable", "read": "allow"} {
		for _, request := range []policy.Request{
			{Path: "/mcp", Body: []byte(mcpCall(tool, "{}")), Via: policy.ViaForwardAuth},
			{Path: "/messages?sessionId=a", Body: []byte(mcpCall(tool, "{}"))},
			{Path: "/mcp", Body: []byte(mcpCall(tool, `{},"task":{}`))},
		} {
			expect(t, engine.Check(context.Background(), request), want)
		}
	}
	listen := policy.Request{Method: http.MethodGet, Path: "/mcp", Header: http.Header{}}
	expect(t, engine.Check(context.Background(), listen), "allow")
	listen.Header.Set("Last-Event-Id", "1")
	expect(t, engine.Check(context.Background(), listen), "response_unavailable")
}

func TestReportedResults(t *testing.T) {
	ctx := context.Background()
	engine := engineFor(t, sentMustBeTrue)
	ann := &policy.Caller{ID: "ann"}
	call := func() string {
		return engine.Check(ctx, policy.Request{Body: []byte(`{"name":"send","arguments":{}}`), Via: policy.ViaDispatch, Caller: ann}).ID
	}
	report := func(id, body string, caller *policy.Caller) policy.Decision {
		return engine.Report(ctx, id, policy.Request{Body: []byte(body), Via: policy.ViaDispatch, Caller: caller})
	}
	for body, want := range map[string]string{
		`{"result":{"sent":true}}`: "allow", `{"error":"timeout"}`: "allow", `{"error":"not_run"}`: "allow",
		`{"result":{}}`: "invalid_result", `{"result":null}`: "invalid_result",
		`{}`: "malformed_body", `{"result":{},"error":"failed"}`: "malformed_body",
	} {
		t.Run(body, func(t *testing.T) { expect(t, report(call(), body, ann), want) })
	}
	expect(t, report(call(), `{"error":"failed"}`, &policy.Caller{ID: "bob"}), "unknown_call")
	expect(t, report("made-up", `{"error":"failed"}`, ann), "unknown_call")
}

func TestAResultIsReportedOverHTTP(t *testing.T) {
	handler := httpapi.NewHandler((*core.Engine)(engineFor(t, sentMustBeTrue)), http.NotFoundHandler(), func() bool { return true })
	send := func(path, body string) http.Header {
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)))
		return answer.Header()
	}
	for body, want := range map[string]string{`{"result":{"sent":true}}`: "allow", `{"result":{}}`: "block"} {
		id := send("/v1/calls", `{"name":"send","arguments":{}}`).Get("X-Toolgate-Decision-Id")
		if got := send("/v1/calls/"+id+"/result", body); got.Get("X-Toolgate-Verdict") != want {
			t.Errorf("%s: got %v", body, got)
		}
	}
}
