package policy_test

import (
	"net/http"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/testutil/identitytest"
	"toolgate.example/toolgate/policy"
)

func tokenFor(issuer *identitytest.Issuer, audience string) http.Header {
	return http.Header{"Authorization": {"Bearer " + issuer.Sign(map[string]any{
		"iss": "https://id.test", "aud": audience, "sub": "ann", "exp": time.Now().Add(time.Hour).Unix(),
	})}}
}

func TestWhoCalls(t *testing.T) {
	const pack = `
routes: [{path: /open, api: none}, {path: "/.well-known/t/{tool}", api: rest}]
identity:
  required: true
  peers: ["spiffe://a.test/*"]
  jwt: {issuer: "https://id.test", audience: tools, jwks: keys.json}
policy: {tool-validation: {allow_undeclared: true}}`
	issuer := identitytest.New(t)
	engine := engineFor(t, pack, "keys.json", issuer.JWKS())
	proxied := map[string]any{"sub": "proxied"}
	good := tokenFor(issuer, "tools")
	bad := tokenFor(issuer, "other")
	for name, c := range map[string]struct {
		request      policy.Request
		want, caller string
	}{
		"token first":    {policy.Request{Header: good, Claims: proxied, Peer: "spiffe://a.test/x"}, "allow", "ann"},
		"then the proxy": {policy.Request{Claims: proxied, Peer: "spiffe://a.test/x"}, "allow", "proxied"},
		"then the peer":  {policy.Request{Header: http.Header{"Authorization": {"Bearer sk-1"}}, Peer: "spiffe://a.test/x"}, "allow", "spiffe://a.test/x"},
		"unlisted peer":  {policy.Request{Peer: "spiffe://b.test/x"}, "unauthenticated", ""},
		"failed token":   {policy.Request{Header: bad, Peer: "spiffe://a.test/x"}, "unauthenticated", ""},
		"preflight":      {policy.Request{Method: "OPTIONS"}, "allow", ""},
		"with a body":    {policy.Request{Method: "OPTIONS", Body: []byte("{}")}, "unauthenticated", ""},
		"discovery":      {policy.Request{Method: "GET", Path: "/.well-known/oauth", Header: bad}, "allow", ""},
		"respelled":      {policy.Request{Method: "GET", Path: "/.well-known/../mcp"}, "unauthenticated", ""},
		"a call":         {policy.Request{Method: "GET", Path: "/.well-known/t/a"}, "unauthenticated", ""},
		"uninspected":    {policy.Request{Path: "/open", Header: bad}, "allow", ""},
	} {
		if d := engine.Check(t.Context(), c.request); outcome(d) != c.want || d.Caller != c.caller {
			t.Errorf("%s: got %s for %q", name, outcome(d), d.Caller)
		}
	}
	shadow := engineFor(t, "pack: {mode: shadow}"+pack, "keys.json", issuer.JWKS())
	expect(t, shadow.Check(t.Context(), policy.Request{Header: bad}), "shadow unauthenticated")
}

func TestKeysThatCannotBeFetchedAllowNothing(t *testing.T) {
	engine := engineFor(t, "identity: {jwt: {issuer: 'https://id.test', audience: [tools], jwks: '"+startJudge(t, http.NotFound).url+"'}}"+denyAll)
	expect(t, engine.Check(t.Context(), policy.Request{Header: tokenFor(identitytest.New(t), "tools")}), "identity_unavailable")
}
