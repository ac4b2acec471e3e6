package protocol_test

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/policy/decision"
)

func blockedRequest(code decision.Code, client wire.Client) *wire.Denial {
	return &wire.Denial{Client: client, Decision: decision.Decision{
		Verdict: decision.Block, Code: code, ID: "ID42",
		Findings: []decision.Finding{{Message: "a \"quoted\"\nreason \xff"}, {Message: "unenforced", Shadow: true}},
	}}
}

func TestADenialSpeaksTheCallersProtocol(t *testing.T) {
	call := wire.RPCRequest{ID: `"a"`, Method: "tools/call"}
	mcp := func(batch, detached bool, requests ...wire.RPCRequest) wire.Client {
		return wire.Client{API: "mcp", Requests: requests, Batch: batch, StatusOnly: detached}
	}
	for _, c := range []struct {
		wire                wire.Client
		status              int
		textAt, query, want string
	}{
		{wire.Client{}, 403, "error.message", "error.code", `"undeclared_tool"`},
		{wire.Client{API: "anthropic"}, 403, "error.message", "[type,error.type]", `["error","permission_error"]`},
		{wire.Client{API: "gemini"}, 400, "error.message", "[error.code,error.status]", `[400,"INVALID_ARGUMENT"]`},
		{wire.Client{API: "bedrock"}, 403, "message", "@keys", `["message"]`},
		{wire.Client{API: "ollama"}, 403, "error", "@keys", `["error"]`},
		{mcp(false, false, call), 200, "result.content.0.text", "[id,result.isError]", `["a",true]`},
		{mcp(false, true, call), 403, "error.message", "id", `"a"`},
		{mcp(false, false, wire.RPCRequest{Method: "tools/call"}), 403, "error.message", "id", "null"},
		{mcp(true, false, wire.RPCRequest{ID: "7", Method: "ping"}, wire.RPCRequest{}, call), 200, "0.error.message", "#.id", `[7,"a"]`},
	} {
		denial := blockedRequest(decision.UndeclaredTool, c.wire)
		if c.status == 400 {
			denial.StatusOverride = 400
		}
		response := protocol.Deny(denial)
		text := gjson.Get(response.Body, c.textAt).Str
		if response.Status != c.status || !json.Valid([]byte(response.Body)) || gjson.Get(response.Body, c.query).Raw != c.want ||
			!strings.Contains(text, "ID42") || !strings.Contains(text, `"quoted"`) || strings.Contains(text, "unenforced") {
			t.Errorf("%+v: %d %s", c.wire, response.Status, response.Body)
		}
	}
}

func TestClientsRetryOnlyWhereItHelps(t *testing.T) {
	for code, want := range map[decision.Code]string{decision.BodyUnavailable: "false", decision.SemanticError: ""} {
		if got := protocol.Deny(blockedRequest(code, wire.Client{})).Header.Get("x-should-retry"); got != want {
			t.Errorf("%s: got %q", code, got)
		}
	}
}

func TestListsStayText(t *testing.T) {
	names := []string{"a,b", "é\r\n%", "builtin:bash"}
	d := decision.Decision{Details: decision.Details{RequestedTools: slices.Repeat(names, 100)}}
	list := protocol.Deny(&wire.Denial{Decision: d}).Header.Get("x-toolgate-tools")
	if len(list) > 1024 || len(list) < 1000 || strings.ContainsAny(list, "\r\né") {
		t.Fatalf("%d bytes: %q", len(list), list)
	}
	for i, encoded := range strings.Split(list, ",") {
		if name, _ := url.PathUnescape(encoded); name != names[i%3] {
			t.Errorf("name %d is %q", i, name)
		}
	}
}
