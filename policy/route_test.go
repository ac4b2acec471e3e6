package policy_test

import (
	"cmp"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

const routedPack = `
routes:
  - {path: "/*", api: none}
  - {path: "/tools/{tool}", api: rest}
  - {path: /tools/health, api: none}
  - {path: /mail/send, api: rest, tool: send}
  - {path: /dispatch, api: call}
policy:
  tool-validation:
    allow_undeclared: true
    denied_tools: ["*_delete", a/b]
    schemas:
      send: {required: [to], properties: {to: {type: string, x-mcp-header: To}}}
  argument-validation:
`

func TestARespelledPathDoesNotDodgeItsRoute(t *testing.T) {
	engine := engineFor(t, routedPack)
	for _, path := range []string{
		"/tools/send", "/tools/send/", "/TOOLS/Send", "//tools//send", "/x/../tools/./send", "/tools%2Fsend", "/tools/%73end",
		"/tools/%2573end", "/tools;a/send;b", `/tools\send`, "/tools/send#a", "/tools/\u017Fend", "/tools/health/../send", "/Mail/send/",
	} {
		for body, want := range map[string]string{`{"to":1}`: "invalid_arguments", `{"to":"a"}`: "allow"} {
			if d := engine.Check(t.Context(), policy.Request{Path: path, Body: []byte(body)}); outcome(d) != want || d.Calls[0].Name != "send" {
				t.Errorf("%s %s: got %s", path, body, outcome(d))
			}
		}
	}
}

func TestCallRoutes(t *testing.T) {
	engine := engineFor(t, routedPack)
	const form = "application/x-www-form-urlencoded"
	for _, c := range []struct{ method, path, contentType, body, want string }{
		{"GET", "/tools/send", "", "", "invalid_arguments"},
		{"OPTIONS", "/tools/send", "", "", "allow"},
		{"GET", "/tools/health", "", "", "allow"},
		{"", "/tools/send?to=b", "", `{"to":"a"}`, "unsupported_body"},
		{"", "/tools/send", form, "to=a", "unsupported_body"},
		{"", "/tools/send", form, `{"to":"a"}`, "allow"},
		{"", "/tools/send", form, `{"to":"a&to=b"}`, "unsupported_body"},
		{"", "/tools/send", "", `{"to":"a","to":"b"}`, "ambiguous_body"},
		{"", "/tools/send", "", `{"to":"a","To":1}`, "ambiguous_body"},
		{"", "/tools/send", "", `{"to":"a","Tools":[{"name":"x_delete"}]}`, "allow"},
		{"", "/tools/send", "", `{"to":"a","n":1e10001}`, "too_large"},
		{"", "/tools/x_DELETE", "", "{}", "ambiguous_body"},
		{"", "/tools/a%2Fb", "", "{}", "denied_tool"},
		{"", "/dispatch", "", `{"name":"send","arguments":"{\"to\":\"a\"}"}`, "allow"},
		{"", "/dispatch", "", `{"name":"send"}`, "invalid_arguments"},
		{"", "/dispatch", "", `{"tool":"send"}`, "undeclared_tool"},
		{"", "/dispatch", "", `[{"name":"other"},{"name":"send"}]`, "invalid_arguments"},
		{"GET", "/dispatch", "", "", "undeclared_tool"},
	} {
		d := engine.Check(t.Context(), policy.Request{
			Method: cmp.Or(c.method, "POST"), Path: c.path, Body: []byte(c.body), Header: http.Header{"Content-Type": {c.contentType}},
		})
		if outcome(d) != c.want {
			t.Errorf("%+v: got %s: %v", c, outcome(d), d.Findings)
		}
	}
}

func TestMCPCalls(t *testing.T) {
	engine := engineFor(t, strings.Replace(routedPack, `"/*"`, "/open", 1))
	valid := mcpCall("send", `{"to":"a"}`)
	for _, c := range []struct{ body, mirrored, want string }{
		{valid, "a", "allow"},
		{valid, "=?base64?YQ==?=", "allow"},
		{valid, "b", "ambiguous_body"},
		{"[" + valid + "," + mcpCall("send", "{}") + "]", "", "invalid_arguments"},
		{`{"method":"tools/call","params":{"name":"send"}}`, "", "invalid_arguments"},
	} {
		header := http.Header{}
		if c.mirrored != "" {
			header.Set("Mcp-Param-To", c.mirrored)
		}
		expect(t, engine.Check(t.Context(), policy.Request{Path: "/mcp", Header: header, Body: []byte(c.body)}), c.want)
	}
	expect(t, post(engineFor(t, "policy: {argument-validation: {require_schema: true}}"), valid), "missing_schema")
	expect(t, post(engineFor(t, "policy: {argument-validation: {}}"), `{"method":"tools/call","params":["send",{}]}`), "undeclared_tool")
}
