package policy_test

import (
	"net/http"
	"testing"

	"toolgate.example/toolgate/policy"
)

const payRoutes = `
routes:
  - {path: "/tools/{tool}", api: rest}
  - {path: /pay, api: rest, tool: pay}
  - {path: /dispatch, api: call}
  - {path: "/tools/*/docs", api: none}
policy:
  tool-validation: {allow_undeclared: true, denied_tools: [pay]}
`

func TestOnlyABodilessOptionsIsExemptFromARoute(t *testing.T) {
	engine := engineFor(t, payRoutes)
	for _, c := range []struct {
		request policy.Request
		want    string
	}{
		{policy.Request{Path: "/tools/pay"}, "allow"},
		{policy.Request{Path: "/tools/pay?amount=5"}, "allow"},
		{policy.Request{Path: "/tools/pay/run"}, "allow"},
		{policy.Request{Path: "/tools/pay", Body: []byte(`{"amount":5}`)}, "denied_tool"},
		{policy.Request{Path: "/pay", Body: []byte(`{}`)}, "denied_tool"},
		{policy.Request{Path: "/dispatch", Body: []byte(`{"name":"pay"}`)}, "denied_tool"},
		{policy.Request{Path: "/tools/pay", Header: http.Header{"X-Http-Method-Override": {"POST"}}}, "denied_tool"},
		{policy.Request{Path: "/tools/free", Body: []byte(`{}`), Header: http.Header{"X-Toolgate-Doctor": {"1"}}}, "unsupported_body"},
	} {
		c.request.Method = http.MethodOptions
		if got := outcome(engine.Check(t.Context(), c.request)); got != c.want {
			t.Errorf("%+v: got %s, want %s", c.request, got, c.want)
		}
	}
}

func TestAPathBelowARouteOfCallsIsRefused(t *testing.T) {
	engine := engineFor(t, payRoutes)
	for path, want := range map[string]string{
		"/tools/pay/run":       "unsupported_body",
		"/TOOLS/pay/run/":      "unsupported_body",
		"/x/../tools/pay/run":  "unsupported_body",
		"/tools/pay/run/../..": "unsupported_body",
		"/tools/pay%2Frun":     "ambiguous_body",
		"/pay/now":             "unsupported_body",
		"/pay.json":            "unsupported_body",
		"/dispatch/1":          "unsupported_body",
		"/tools/pay/docs":      "allow",
		"/tools/free/":         "allow",
		"/tools":               "allow",
		"/payments":            "allow",
	} {
		if got := outcome(engine.Check(t.Context(), policy.Request{Path: path, Body: []byte(`{}`)})); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestAPathThatClimbsOutOfARouteOfCallsIsRefused(t *testing.T) {
	engine := engineFor(t, payRoutes)
	for path, want := range map[string]string{
		"/tools/pay/../free":          "ambiguous_body",
		"/tools/pay/run/../../free":   "ambiguous_body",
		"/tools/pay/%2e%2e/free":      "ambiguous_body",
		"/tools/pay/..;/free":         "ambiguous_body",
		"/%74ools/pay/run/../../../x": "ambiguous_body",
		"//dispatch/../x":             "ambiguous_body",
		"/x/../tools/free":            "allow",
		"/tools/../tools/free":        "allow",
	} {
		if got := outcome(engine.Check(t.Context(), policy.Request{Path: path, Body: []byte(`{}`)})); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestNoSpellingOfAHostReachesALaxerPack(t *testing.T) {
	engine := engineWith(t, policy.Options{},
		"strict.yaml", `{match: {hosts: [tools.example.org, "pay.example.org:443", "::1"]}, policy: {tool-validation: {declared_tools: []}}}`,
		"lax.yaml", "policy: {tool-validation: {allow_undeclared: true}}")
	for want, hosts := range map[string][]string{
		"undeclared_tool": {
			"tools.example.org", "TOOLS.example.org.", "tools.example.org:", "tools.example.org.:8080",
			"pay.example.org", "pay.example.org:443", "[::1]:80",
		},
		"no_pack": {
			"tools.example.org:x", "tools.example.org:80:80", "tools.example.org:+80", "tools.example.org..", "me@tools.example.org",
			"tools.example.org/", " tools.example.org", "tools.example.org, a.test", "tools%2Eexample.org", "tools.example.org#",
			"pay.example.org:0443", "[0:0:0:0:0:0:0:1]", "[tools.example.org]", "ｔools.example.org",
		},
		"allow": {"", "other.example.org", "my_service:8080", "10.0.0.1:80", "[::2]"},
	} {
		for _, host := range hosts {
			if got := outcome(engine.Check(t.Context(), policy.Request{Host: host, Body: []byte(offer("a"))})); got != want {
				t.Errorf("%q: got %s, want %s", host, got, want)
			}
		}
	}
}

func TestARequestOfUnknownLengthMayHaveABody(t *testing.T) {
	engine := engineFor(t, "policy: {tool-validation: {declared_tools: []}}")
	for _, c := range []struct{ method, path, want string }{
		{http.MethodPost, "/mcp", "body_unavailable"},
		{http.MethodPut, "/", "body_unavailable"},
		{"QUERY", "/", "body_unavailable"},
		{http.MethodPost, "/v1/batches/b/cancel", "allow"},
		{http.MethodPost, "/v1beta/batches/b:cancel", "allow"},
		{http.MethodGet, "/v1/models", "allow"},
	} {
		expect(t, engine.Check(t.Context(), policy.Request{Method: c.method, Path: c.path, Delivery: policy.BodyUnstated}), c.want)
	}
}
