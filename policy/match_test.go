package policy_test

import (
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

const denyAll = "\npolicy: {tool-validation: {}}"

func TestTheMostSpecificPackApplies(t *testing.T) {
	engine := engineWith(t, policy.Options{},
		"wide.yaml", "match: {hosts: ['*.example.org']}"+denyAll,
		"host.yaml", "match: {hosts: [Api.example.org]}"+denyAll,
		"path.yaml", "match: {hosts: [api.example.org], paths: [/v1/*]}"+denyAll,
		"exact.yaml", "match: {hosts: [api.example.org], paths: [/v1/mcp]}"+denyAll,
		"port.yaml", "match: {hosts: ['port.test:8443'], paths: [/v1/*]}"+denyAll,
		"twin1.yaml", "match: {hosts: ['twin.te*']}"+denyAll,
		"twin2.yaml", "match: {hosts: ['*in.test']}"+denyAll)
	for _, c := range []struct{ host, path, named, want string }{
		{"a.example.org", "/v1/mcp", "", "wide"},
		{"API.example.org.:8443", "/x", "", "host"},
		{"api.example.org", "/v1/x?a=/v1/mcp", "", "path"},
		{"api.example.org", "/v1/m%63p?x", "", "exact"},
		{"other.test", "/", "exact", "exact"},
		{"twin.test", "/", "twin2", "twin2"},
		{"port.test.:8443", "/v1/x", "", "port"},
		{"port.test:8443", "/v1/../x", "", ""},
		{"other.test", "/", "", ""},
		{"twin.test", "/", "", ""},
		{"api.example.org", "/", "absent", ""},
		{"api.example.org", "/x/../v1/mcp", "", ""},
		{"api.example.org", "/V1/MCP", "", ""},
		{"api.example.org", "/v1/mcp/", "", ""},
	} {
		d := engine.Check(t.Context(), policy.Request{Host: c.host, Path: c.path, Pack: c.named})
		if d.Pack != c.want || (outcome(d) == "no_pack") != (c.want == "") {
			t.Errorf("%+v: got pack %q and %s", c, d.Pack, outcome(d))
		}
	}
}

func TestOnlyAPlainPathGoesUninspected(t *testing.T) {
	engine := engineFor(t, "routes: [{path: /open/*, api: none}]"+denyAll)
	for want, paths := range map[string][]string{
		"allow": {"/open/a", "/open/", "/open/a/", "/op%65n/a?x=/../", "/open/a%20b", "/open/a..b"},
		"undeclared_tool": {
			"/open", "/Open/a", "/v1?/open/a", "/open/../v1", "/open/%2e%2e/v1", "/open/./a", "/open//a", "/open/a%2Fb",
			"/open%2fa", "/open/..;/v1", `/open/..\v1`, "/open/%252e%252e/v1", "/open/%zz", "/open/..",
		},
	} {
		for _, path := range paths {
			if got := outcome(engine.Check(t.Context(), policy.Request{Path: path, Body: []byte(offer("a"))})); got != want {
				t.Errorf("%s: got %s, want %s", path, got, want)
			}
		}
	}
}

func TestPackModes(t *testing.T) {
	for _, c := range []struct{ pack, body, want string }{
		{"pack: {enabled: false}" + denyAll, offer("a"), "allow"},
		{"pack: {enabled: false}" + denyAll, "{", "allow"},
		{"pack: {mode: shadow}" + denyAll, "{}", "allow"},
		{"pack: {mode: shadow}" + denyAll, offer("a"), "shadow undeclared_tool"},
		{"pack: {mode: shadow}" + denyAll, "{", "shadow malformed_body"},
		{"policy: {tool-validation: {mode: shadow}}", offer("a"), "shadow undeclared_tool"},
		{"policy: {tool-validation: {mode: shadow}}", "{", "malformed_body"},
	} {
		expect(t, post(engineFor(t, c.pack), c.body), c.want)
	}
}

func TestDenyStatusReplacesOnlyAnLLMs403(t *testing.T) {
	engine := engineFor(t, "pack: {deny_status: 422}"+denyAll)
	for body, want := range map[string]int{offer("a"): 422, "{": 400, mcpCall("a", "{}"): 200} {
		if got := post(engine, body).Reply.Status; got != want {
			t.Errorf("%s: got %d, want %d", body, got, want)
		}
	}
}

func TestWhatCannotBeSeenIsRefused(t *testing.T) {
	engine := engineWith(t, policy.Options{MaxBody: 100}, "pack.yaml", "routes: [{path: /ws, api: none}]"+denyAll)
	upgrade := http.Header{"Upgrade": {"websocket"}}
	body := []byte("{}")
	for _, c := range []struct {
		request     policy.Request
		want, names string
	}{
		{policy.Request{Method: "GET", Header: upgrade}, "unsupported_body", "api: none"},
		{policy.Request{Method: "GET", Header: upgrade, Path: "/ws"}, "allow", ""},
		{policy.Request{Header: http.Header{"Upgrade": {"h2c"}}, Body: body}, "allow", ""},
		{policy.Request{Method: "CONNECT"}, "unsupported_body", "CONNECT"},
		{policy.Request{Delivery: policy.BodyWithheld}, "body_unavailable", "with_request_body"},
		{policy.Request{Delivery: policy.BodyPartial, Body: body}, "too_large", "allow_partial_message"},
		{policy.Request{Delivery: policy.BodyAsText, Body: body, Header: http.Header{"Content-Encoding": {"gzip"}}}, "unsupported_body", "pack_as_bytes"},
		{policy.Request{Body: []byte("{}" + strings.Repeat(" ", 98))}, "allow", ""},
		{policy.Request{Body: []byte("{}" + strings.Repeat(" ", 99))}, "too_large", "--max-body"},
	} {
		d := engine.Check(t.Context(), c.request)
		expect(t, d, c.want)
		if !d.Allowed() && !strings.Contains(d.Findings[0].Message, c.names) {
			t.Errorf("%q does not name %s", d.Findings[0].Message, c.names)
		}
	}
}
