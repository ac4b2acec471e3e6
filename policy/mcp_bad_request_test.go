package policy_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

const mirrorsRegion = `
policy:
  tool-validation:
    declared_tools: [send]
    schemas: {send: {type: object, properties: {region: {type: string, x-mcp-header: Region}}}}
  argument-validation: {}
`

func wantRPCError(t *testing.T, reply received, id string, code int) {
	t.Helper()
	want := fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,`, id, code)
	if reply.status != http.StatusBadRequest || !strings.HasPrefix(reply.body, want) || strings.Contains(reply.body, "api: none") {
		t.Errorf("got %d %s", reply.status, reply.body)
	}
}

func wantNoReply(t *testing.T, reply received) {
	t.Helper()
	if reply.status != 0 {
		t.Errorf("it is refused: %s", reply.body)
	}
}

func TestABodyThatIsNoJSONIsAParseErrorOnMCP(t *testing.T) {
	engine := engineFor(t, mirrorsRegion)
	for way, request := range map[string]policy.Request{
		"by its path":    {Path: "/mcp"},
		"by its session": {Path: "/rpc", Header: http.Header{"Mcp-Session-Id": {"s"}}},
		"by its accept":  {Path: "/", Header: http.Header{"Accept": {"application/json, text/event-stream"}}},
		"on HTTP+SSE":    {Path: "/messages/?session_id=1"},
		"from curl":      {Path: "/mcp", Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}},
	} {
		for _, body := range []string{"not json", " ", "<a/>", "\x00\x01", `{"jsonrpc":`} {
			t.Run(way, func(t *testing.T) {
				request.Body = []byte(body)
				wantRPCError(t, replyTo(t, engine, request), "null", -32700)
			})
		}
	}
	wantRPCError(t, replyTo(t, engine, policy.Request{Path: "/mcp", Body: []byte("42")}), "null", -32600)
	expect(t, post(engine, "not json"), "unsupported_body")

	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Mcp-Protocol-Version": {"2025-11-25"}}
	expect(t, engine.Check(t.Context(), policy.Request{Path: "/token", Header: header, Body: []byte("grant_type=refresh_token")}), "allow")
}

func TestAnEncodedBodyThatIsNoJSONIsAParseErrorOnMCP(t *testing.T) {
	engine := engineFor(t, mirrorsRegion)
	send := func(encoding string, body []byte) received {
		return replyTo(t, engine, policy.Request{Path: "/mcp", Header: http.Header{"Content-Encoding": {encoding}}, Body: body})
	}
	zipped := func(text string) []byte {
		var body bytes.Buffer
		zipper := gzip.NewWriter(&body)
		fmt.Fprint(zipper, text)
		check(t, zipper.Close())
		return body.Bytes()
	}
	wantRPCError(t, send("identity", []byte("not json")), "null", -32700)
	wantRPCError(t, send("gzip", zipped("not json")), "null", -32700)
	wantRPCError(t, send("gzip", zipped("42")), "null", -32600)
	wantNoReply(t, send("gzip", zipped(`{"jsonrpc":"2.0","id":1,"method":"ping"}`)))
	if reply := send("br", []byte("x")); reply.status != http.StatusUnsupportedMediaType || strings.Contains(reply.body, "api: none") {
		t.Errorf("got %d %s", reply.status, reply.body)
	}
}

func TestAHeaderThatContradictsTheBodyIsAMismatch(t *testing.T) {
	engine := engineFor(t, mirrorsRegion)
	check := func(method, params, name, value string) received {
		body := fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"method":%q,"params":%s}`, method, params)
		return replyTo(t, engine, policy.Request{Path: "/mcp", Header: http.Header{name: {value}}, Body: []byte(body)})
	}
	for method, key := range map[string]string{
		"tools/call": "name", "prompts/get": "name", "resources/read": "uri",
		"tasks/get": "taskId", "tasks/update": "taskId", "tasks/cancel": "taskId",
	} {
		t.Run(method, func(t *testing.T) {
			params := fmt.Sprintf(`{%q:"send"}`, key)
			wantNoReply(t, check(method, params, "Mcp-Name", "send"))
			wantNoReply(t, check(method, params, "Mcp-Name", "=?base64?c2VuZA==?="))
			wantNoReply(t, check(method, params, "Mcp-Method", method))
			wantRPCError(t, check(method, params, "Mcp-Name", "other"), "7", -32020)
			wantRPCError(t, check(method, params, "Mcp-Name", "=?base64?!?="), "7", -32020)
			wantRPCError(t, check(method, params, "Mcp-Method", "ping"), "7", -32020)
		})
	}
	wantNoReply(t, check("ping", "{}", "Mcp-Name", "other"))
	const inEurope = `{"name":"send","arguments":{"region":"eu"}}`
	wantNoReply(t, check("tools/call", inEurope, "Mcp-Param-Region", "eu"))
	wantRPCError(t, check("tools/call", inEurope, "Mcp-Param-Region", "us"), "7", -32020)
}
