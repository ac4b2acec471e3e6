package e2e_test

import (
	"fmt"
	"net/http"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

const waysPack = `
pack: {name: ways, version: "1"}
identity:
  anonymous_state: true
  jwt: {issuer: "https://id.example.org", audience: briefings, jwks: keys.json, header: x-agent-token}
routes:
  - {path: /open, api: none}
policy:
  tool-validation:
    declared_tools: [get_weather, pay, publish, ping_once, send]
    schemas:
      get_weather: {type: object, properties: {city: {type: string}}}
  argument-validation: {}
  tool-security: {blocked_patterns: ["rm -rf"]}
  tool-access: {tools: {send: {scopes: [send]}}}
  tool-listing: {}
  result-validation: {schemas: {get_weather: {type: object, required: [celsius]}}}
  tool-budget: {budgets: {ping_once: {max_calls: 1, per: 1h}}}
  approval: {tools: {publish: {}}}
  idempotency: {tools: {pay: {key: key}}}
`

// A wayCase is one exchange, and what every way must make of it. The cases run
// in order, so one can count on the state that those before it have left.
type wayCase struct {
	name    string
	request request
	answer  string // the upstream's: JSON, or else events
	stopped bool   // the upstream gets nothing
	shows   string // the client gets this text; if empty, it gets the answer as it is
	hides   string // and not this
	// needsHTTP leaves out of stdio an MCP case that turns on a header.
	needsHTTP bool
}

func mcpCall(name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, name, arguments)
}

func rpcResult(result string) string { return `{"jsonrpc":"2.0","id":7,"result":` + result + `}` }

func waysCases(t *testing.T, issuer harness.Issuer) []wayCase {
	t.Helper()
	cases := append(offerCases(), proposalCases()...)
	cases = append(cases, bodyCases()...)
	cases = append(cases, toolServerCases()...)
	return append(cases, identityCases(t, issuer)...)
}

func offerCases() []wayCase {
	var cases []wayCase
	for _, api := range []struct{ name, path, body string }{
		{"chat", "/v1/chat/completions", `{"messages":[],"tools":[{"type":"function","function":{"name":%q}}]}`},
		{"responses", "/v1/responses", `{"input":"hi","tools":[{"type":"function","name":%q}]}`},
		{"anthropic", "/v1/messages", `{"messages":[],"tools":[{"name":%q,"input_schema":{}}]}`},
		{"gemini", "/v1beta/models/m:generateContent", `{"contents":[],"tools":[{"functionDeclarations":[{"name":%q}]}]}`},
		{"bedrock", "/model/m/converse", `{"messages":[],"toolConfig":{"tools":[{"toolSpec":{"name":%q}}]}}`},
	} {
		cases = append(cases,
			wayCase{name: api.name + " offer", request: request{Path: api.path, Body: fmt.Sprintf(api.body, declared)}, answer: "{}"},
			wayCase{name: api.name + " undeclared offer", request: request{Path: api.path, Body: fmt.Sprintf(api.body, undeclared)}, stopped: true, shows: undeclared},
		)
	}
	return cases
}

func proposalCases() []wayCase {
	streamed := func(tool string) string { return textDelta("Hello") + openCall(tool) + closeCall }
	ask := plainOffer(declared)
	return []wayCase{
		{name: "proposal", request: ask, answer: wholeCall(declared)},
		{name: "undeclared proposal", request: ask, answer: wholeCall(undeclared), shows: "undeclared_tool", hides: heldArgument},
		{name: "streamed proposal", request: ask, answer: streamed(declared)},
		{name: "undeclared streamed proposal", request: ask, answer: streamed(undeclared), shows: "undeclared_tool", hides: heldArgument},
		{name: "unreadable response", request: ask, answer: wholeCall(declared)[:170], shows: "unreadable_response"},
	}
}

func bodyCases() []wayCase {
	encoded := func(encoding, body string) request {
		return request{Header: http.Header{"Content-Encoding": {encoding}}, Body: body}
	}
	forged := http.Header{"X-Toolgate-Verdict": {"forged", "twice"}, "X-Toolgate-Pack": {"forged"}, "Accept-Encoding": {"br"}}
	return []wayCase{
		{name: "no body", request: request{Method: http.MethodGet, Path: "/v1/models"}, answer: "{}"},
		{name: "forged headers", request: request{Header: forged, Body: offer(declared)}, answer: "{}"},
		{name: "route that is not read", request: request{Path: "/open", Body: offer(undeclared)}, answer: wholeCall(undeclared)},
		{name: "in chunks", request: request{Body: offer(undeclared), NoLength: true}, stopped: true, shows: "undeclared_tool"},
		{name: "large", request: request{Body: offerOfSize(2<<20, undeclared), HTTP2: true}, stopped: true, shows: "undeclared_tool"},
		{name: "compressed", request: encoded("gzip", gzipText(offer(declared))), answer: "{}"},
		{name: "compressed undeclared", request: encoded("gzip", gzipText(offer(undeclared))), stopped: true, shows: "undeclared_tool"},
		{name: "unknown encoding", request: encoded("rot13", offer(declared)), stopped: true, shows: "unsupported_body"},
		{name: "cut short", request: request{Body: offer(declared)[:80]}, stopped: true, shows: "malformed"},
		{name: "a key twice", request: request{Body: `{"tools":[],"tools":[{"name":"run_shell"}]}`}, stopped: true, shows: "tools"},
	}
}

func toolServerCases() []wayCase {
	call := func(tool, arguments string) request { return mcpPost("", mcpCall(tool, arguments)) }
	weather := rpcResult(`{"content":[],"structuredContent":{"celsius":21}}`)
	done := rpcResult(`{"content":[{"type":"text","text":"receipt 1"}]}`)
	list := mcpPost("", `{"jsonrpc":"2.0","id":7,"method":"tools/list"}`)
	listing := rpcResult(`{"tools":[{"name":"get_weather","inputSchema":{}},{"name":"run_shell","inputSchema":{}}]}`)
	return []wayCase{
		{name: "call", request: call(declared, `{"city":"Bern"}`), answer: weather},
		{name: "undeclared call", request: call(undeclared, `{}`), stopped: true, shows: "undeclared_tool"},
		{name: "invalid arguments", request: call(declared, `{"city":1}`), stopped: true, shows: "invalid_arguments"},
		{name: "blocked pattern", request: call(declared, `{"city":"rm -rf /"}`), stopped: true, shows: "blocked_pattern"},
		{name: "invalid result", request: call(declared, `{}`), answer: rpcResult(`{"content":[],"structuredContent":{"leak":"kelvin"}}`), shows: "invalid_result", hides: "kelvin"},
		{name: "listing", request: list, answer: listing, shows: declared, hides: undeclared},
		{name: "streamed listing", request: list, answer: "data: " + listing + "\n\n", shows: declared, hides: undeclared, needsHTTP: true},
		{name: "call with a key", request: call("pay", `{"key":"a"}`), answer: done},
		{name: "its repeat", request: call("pay", `{"key":"a"}`), stopped: true, shows: "receipt 1"},
		{name: "its key for other arguments", request: call("pay", `{"key":"a","sum":2}`), stopped: true, shows: "key_reused"},
		{name: "within a budget", request: call("ping_once", `{}`), answer: done},
		{name: "past a budget", request: call("ping_once", `{}`), stopped: true, shows: "budget_exceeded"},
		{name: "approval", request: call("publish", `{}`), stopped: true, shows: "approval_required"},
		{name: "call with a name twice", request: call(declared, `{},"name":"run_shell"`), stopped: true, shows: "name"},
	}
}

func identityCases(t *testing.T, issuer harness.Issuer) []wayCase {
	t.Helper()
	sendAs := func(token string) request {
		sent := mcpPost("vendor-key", mcpCall("send", "{}"))
		sent.Header.Set("X-Agent-Token", token)
		return sent
	}
	return []wayCase{
		{name: "with the scope", request: sendAs(issuer.Token(t, harness.Claims{"sub": "ada", "scope": "send"})), answer: rpcResult(`{"content":[]}`), needsHTTP: true},
		{name: "without the scope", request: sendAs(issuer.Token(t, harness.Claims{"sub": "bo"})), stopped: true, shows: "missing_scope"},
		{name: "forged token", request: sendAs(harness.NewIssuer(t).Token(t, harness.Claims{"sub": "ada"})), stopped: true, shows: "unauthenticated", needsHTTP: true},
	}
}
