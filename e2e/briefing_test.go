package e2e_test

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

const sendScope = "briefings:send"

// desk is examples/briefing: its pack with a key of the test's own, its server
// and toolgate. A method adds the proxy.
type desk struct {
	harness.Gate
	server harness.Briefing
	issuer harness.Issuer
	pack   string
}

type deskOptions struct {
	packEdits   []harness.Edit
	serverFlags []string
	// Without this the pack loses its policies for responses, which forward-auth cannot serve.
	judgesResponses bool
	// Without this it loses its budget, approval and idempotency, so that a call can be repeated.
	keepsState bool
}

var (
	callsOnly = harness.Edit{Pattern: `(?s)\n  result-validation:.*`}
	stateless = harness.Edit{Pattern: `(?s)\n  tool-budget:.*(\n  result-validation:)`, With: "${1}"}
)

// plainServer answers a lone POST, with no session to set up first.
var plainServer = []string{"-stateless", "-json"}

func addToPack(yaml string) harness.Edit { return harness.Before("identity", yaml) }

func openDesk(t *testing.T, options deskOptions) *desk {
	t.Helper()
	d := &desk{issuer: harness.NewIssuer(t), server: harness.StartBriefing(t, options.serverFlags...)}
	if !options.judgesResponses {
		options.packEdits = append([]harness.Edit{callsOnly}, options.packEdits...)
	}
	if !options.keepsState {
		options.packEdits = append([]harness.Edit{stateless}, options.packEdits...)
	}
	d.pack = filepath.Join(harness.WriteFiles(t, map[string]string{
		"pack.yaml":                 harness.Edited(t, briefingFile("pack.yaml"), options.packEdits...),
		"send_briefing.input.json":  harness.ReadFile(t, briefingFile("send_briefing.input.json")),
		"send_briefing.result.json": harness.ReadFile(t, briefingFile("send_briefing.result.json")),
		"keys.json":                 d.issuer.JWKS,
	}), "pack.yaml")
	d.Toolgate = harness.StartToolgate(t, harness.Serve{
		Pack: d.pack, Flags: []string{"--http", "127.0.0.1:0", "--admin", "127.0.0.1:0"}, Env: []string{"TOOLGATE_ADMIN_TOKEN=" + adminToken},
	})
	d.Upstream = harness.StartUpstream(t, d.server.Handler())
	return d
}

func (d *desk) behindEnvoy(t *testing.T, edits ...harness.Edit) *desk {
	t.Helper()
	d.Proxy = harness.StartEnvoy(t, d.Toolgate.GRPC, d.Upstream.Address, edits...)
	return d
}

func (d *desk) token(t *testing.T, caller, scope string) string {
	t.Helper()
	return d.issuer.Token(t, harness.Claims{"sub": caller, "scope": scope})
}

// forgedToken is right in all but its key.
func forgedToken(t *testing.T) string {
	t.Helper()
	return harness.NewIssuer(t).Token(t, harness.Claims{"sub": "editor", "scope": sendScope})
}

func briefingFile(name string) string { return harness.Path("examples", "briefing", name) }

type toolCall struct {
	Name      string         `json:"name"`
	Arguments map[string]any `json:"arguments"`
}

// sample reads one of the example's calls.
func sample(t *testing.T, name string) toolCall {
	t.Helper()
	var message struct{ Params toolCall }
	decode(t, harness.ReadFile(t, briefingFile("calls/"+name+".json")), &message)
	return message.Params
}

// with returns the call after setting one of its arguments.
func (c toolCall) with(key string, value any) toolCall {
	c.Arguments[key] = value
	return c
}

// rpc is the call as an MCP message.
func (c toolCall) rpc(t *testing.T) string {
	t.Helper()
	return encode(t, map[string]any{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": c})
}

// mcpPost is a request with the token, if there is one.
func mcpPost(token, body string) request {
	header := http.Header{"Accept": {"application/json, text/event-stream"}}
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	return request{Path: "/mcp", Header: header, Body: body}
}

func encode(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func decode(t *testing.T, text string, into any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), into); err != nil {
		t.Fatalf("%v in: %s", err, text)
	}
}
