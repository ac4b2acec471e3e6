package policy_test

import (
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/testutil/identitytest"
	"toolgate.example/toolgate/policy"
)

const (
	namesIssuer  = `identity: {required: true, jwt: {issuer: "https://id.test", audience: tools, jwks: keys.json}}` + "\n"
	needsScopes  = "policy: {tool-access: {tools: {send: {scopes: [mail, write]}, pay: {scopes: [money]}}}}\n"
	metadataPath = "/.well-known/oauth-protected-resource"
	bearerRealm  = `Bearer realm="toolgate"`
)

func TestMCPClientsAreChallenged(t *testing.T) {
	issuer := identitytest.New(t)
	engine := engineFor(t, namesIssuer+needsScopes, "keys.json", issuer.JWKS())
	send := []byte(mcpCall("send", "{}"))
	const where = `, resource_metadata="https://tools.test` + metadataPath
	for name, c := range map[string]struct {
		request policy.Request
		status  int
		want    string
	}{
		"no token":      {policy.Request{Path: "/mcp", Body: send}, 401, `, scope="mail write"` + where + `/mcp"`},
		"a bad token":   {policy.Request{Path: "/mcp", Body: send, Header: tokenFor(issuer, "other")}, 401, `, error="invalid_token", scope="mail write"` + where + `/mcp"`},
		"too few":       {policy.Request{Path: "/a/mcp?x=1", Body: send, Header: tokenFor(issuer, "tools")}, 403, `, error="insufficient_scope", scope="mail write"` + where + `/a/mcp"`},
		"no call":       {policy.Request{Path: "/mcp", Body: []byte(listRequest)}, 401, where + `/mcp"`},
		"HTTP+SSE GET":  {policy.Request{Method: "GET", Path: "/sse", Header: http.Header{"Accept": {typeSSE}}}, 401, where + `/sse"`},
		"HTTP+SSE POST": {policy.Request{Path: "/messages?sessionId=1", Body: []byte(listRequest)}, 401, where + `"`},
		"a model":       {policy.Request{Path: "/v1/chat/completions", Body: []byte(offer("send"))}, 401, ""},
		"plain HTTP": {
			policy.Request{Path: "/mcp", Body: []byte(listRequest), Header: http.Header{"X-Forwarded-Proto": {"http"}}},
			401, strings.Replace(where, "https", "http", 1) + `/mcp"`,
		},
	} {
		c.request.Host = "tools.test"
		reply := replyTo(t, engine, c.request)
		if got := reply.header.Get("Www-Authenticate"); reply.status != c.status || got != bearerRealm+c.want {
			t.Errorf("%s: got %d with %s", name, reply.status, got)
		}
	}
}

func TestAHostStaysTextInAChallenge(t *testing.T) {
	engine := engineFor(t, namesIssuer+needsScopes, "keys.json", identitytest.New(t).JWKS())
	request := policy.Request{Host: "a\", scope=\"root\\\r\nb@c/", Path: `/",error=x/mcp`, Body: []byte(listRequest)}
	const want = bearerRealm + `, resource_metadata="https://a%22%2C%20scope%3D%22root%5C%0D%0Ab%40c%2F` + metadataPath + `/%22%2Cerror%3Dx/mcp"`
	if got := replyTo(t, engine, request).header.Get("Www-Authenticate"); got != want {
		t.Errorf("got %s", got)
	}
}

func TestNoChallengeLeadsToASignInThatCannotHelp(t *testing.T) {
	issuer := identitytest.New(t)
	engine := engineFor(t, strings.Replace(namesIssuer, "jwks:", "header: x-token, jwks:", 1)+needsScopes, "keys.json", issuer.JWKS())
	request := policy.Request{Path: "/mcp", Body: []byte(mcpCall("send", "{}"))}
	if got := replyTo(t, engine, request).header.Get("Www-Authenticate"); got != bearerRealm {
		t.Errorf("the challenge is %s", got)
	}
	if got := replyTo(t, engineFor(t, needsScopes), request).header.Get("Www-Authenticate"); got != bearerRealm {
		t.Errorf("with no issuer, the challenge is %s", got)
	}
	request.Header = http.Header{"X-Token": tokenFor(issuer, "tools")["Authorization"]}
	if reply := replyTo(t, engine, request); reply.status != http.StatusOK || !strings.Contains(reply.body, `"isError":true`) {
		t.Errorf("want a tool error, got %+v", reply)
	}
}

func TestThePackAnswersForAnUpstreamWithNoMetadata(t *testing.T) {
	pack := namesIssuer + "match: {paths: [/mcp]}\npolicy: {tool-access: {tools: {send: {scopes: [mail]}}}, tool-listing: {}}"
	engine := engineFor(t, pack, "keys.json", identitytest.New(t).JWKS())
	const (
		upstreams = `{"resource":"its own"}`
		packs     = `{"resource":"https://tools.test/mcp","authorization_servers":["https://id.test"],` +
			`"bearer_methods_supported":["header"],"scopes_supported":["mail"]}`
	)
	for _, c := range []struct {
		status     int
		label      string
		wantStatus int
		want       string
	}{
		{200, typeJSON, 200, upstreams},
		{404, typeJSON, 200, packs},
		{405, "text/plain", 200, packs},
		{200, "text/html", 200, packs},
		{503, typeJSON, 503, upstreams},
	} {
		x := answered("", c.label, upstreams)
		x.request = policy.Request{Method: http.MethodGet, Host: "tools.test", Path: metadataPath + "/mcp"}
		x.status = c.status
		if got := x.through(t, engine); got.status != c.wantStatus || got.body != c.want {
			t.Errorf("after %d as %s: got %d %s", c.status, c.label, got.status, got.body)
		}
	}
	expect(t, engine.Check(t.Context(), policy.Request{Method: http.MethodGet, Path: metadataPath + "/other"}), "no_pack")
}

func TestForwardAuthRefusesHTTPSSEAtItsStart(t *testing.T) {
	engine := engineFor(t, needsScopes)
	listen := policy.Request{Method: http.MethodGet, Path: "/sse", Header: http.Header{"Accept": {typeSSE}}, Via: policy.ViaForwardAuth}
	if d := engine.Check(t.Context(), listen); d.Allowed() || !strings.Contains(d.Findings[0].Message, "Streamable HTTP") {
		t.Errorf("got %+v", d)
	}
	listen.Path = "/v1/responses/r?stream=true"
	expect(t, engine.Check(t.Context(), listen), "allow")
}

func TestAnIssuerOrAudienceThatNoTokenHasIsAnError(t *testing.T) {
	for settings, want := range map[string]string{
		"issuer: “https://a.test”, audience: a": "pack.yaml:1:55: the issuer ",
		"issuer: a, audience: [a, ‘b’]":         "has curly quotes",
		"issuer: '${ISSUER}', audience: a":      `the issuer "${ISSUER}" is taken as written`,
		"issuer: a, audience: 'api://${APP}'":   `the audience "api://${APP}" is taken as written`,
	} {
		if got := problems(t, "identity: {jwt: {jwks: 'https://a.test/keys', "+settings+"}}\n"+needsScopes); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", settings, got)
		}
	}
}
