package reply_test

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/internal/reply"
	"toolgate.example/toolgate/policy/decision"
)

func blocked(code decision.Code, wire decision.Wire) *decision.Decision {
	return &decision.Decision{
		Verdict: decision.Block, Code: code, ID: "ID42", Wire: wire,
		Findings: []decision.Finding{{Message: "a \"quoted\"\nreason \xff"}, {Message: "unenforced", Shadow: true}},
	}
}

func header(headers []reply.Header, name string) string {
	if i := slices.IndexFunc(headers, func(h reply.Header) bool { return h.Name == name }); i >= 0 {
		return headers[i].Value
	}
	return ""
}

func TestADenialSpeaksTheCallersProtocol(t *testing.T) {
	call := decision.RPCRequest{ID: `"a"`, Method: "tools/call"}
	mcp := func(batch, detached bool, requests ...decision.RPCRequest) decision.Wire {
		return decision.Wire{API: decision.MCP, Requests: requests, Batch: batch, StatusOnly: detached}
	}
	for _, c := range []struct {
		wire                decision.Wire
		status              int
		textAt, query, want string
	}{
		{decision.Wire{}, 403, "error.message", "error.code", `"undeclared_tool"`},
		{decision.Wire{API: decision.Anthropic}, 403, "error.message", "[type,error.type]", `["error","permission_error"]`},
		{decision.Wire{API: decision.Gemini, Status: 400}, 400, "error.message", "[error.code,error.status]", `[400,"INVALID_ARGUMENT"]`},
		{decision.Wire{API: decision.Bedrock}, 403, "message", "@keys", `["message"]`},
		{decision.Wire{API: decision.Ollama}, 403, "error", "@keys", `["error"]`},
		{mcp(false, false, call), 200, "result.content.0.text", "[id,result.isError]", `["a",true]`},
		{mcp(false, true, call), 403, "error.message", "id", `"a"`},
		{mcp(false, false, decision.RPCRequest{Method: "tools/call"}), 403, "error.message", "id", "null"},
		{mcp(true, false, decision.RPCRequest{ID: "7", Method: "ping"}, decision.RPCRequest{}, call), 200, "0.error.message", "#.id", `[7,"a"]`},
	} {
		response := reply.Denial(blocked(decision.UndeclaredTool, c.wire))
		text := gjson.Get(response.Body, c.textAt).Str
		if response.Status != c.status || !json.Valid([]byte(response.Body)) || gjson.Get(response.Body, c.query).Raw != c.want ||
			!strings.Contains(text, "ID42") || !strings.Contains(text, `"quoted"`) || strings.Contains(text, "unenforced") {
			t.Errorf("%+v: %d %s", c.wire, response.Status, response.Body)
		}
	}
}

func TestClientsRetryOnlyWhereItHelps(t *testing.T) {
	for code, want := range map[decision.Code]string{decision.BodyUnavailable: "false", decision.SemanticError: ""} {
		if got := header(reply.Denial(blocked(code, decision.Wire{})).Headers, "x-should-retry"); got != want {
			t.Errorf("%s: got %q", code, got)
		}
	}
}

func TestListsStayText(t *testing.T) {
	names := []string{"a,b", "é\r\n%", "builtin:bash"}
	d := &decision.Decision{Details: decision.Details{RequestedTools: slices.Repeat(names, 100)}}
	list := header(reply.ClientHeaders(d), "x-toolgate-tools")
	if len(list) > 1024 || len(list) < 1000 || strings.ContainsAny(list, "\r\né") {
		t.Fatalf("%d bytes: %q", len(list), list)
	}
	for i, encoded := range strings.Split(list, ",") {
		if name, _ := url.PathUnescape(encoded); name != names[i%3] {
			t.Errorf("name %d is %q", i, name)
		}
	}
}
