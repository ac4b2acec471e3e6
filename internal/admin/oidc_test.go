package admin

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/testutil/identitytest"
	"toolgate.example/toolgate/internal/tool"
)

type jsonObject = map[string]any

// A scriptedProvider answers as a test says, which a real one would not.
type scriptedProvider struct {
	fixture
	server *httptest.Server
	tokens jsonObject // the next token response
}

func newScriptedProvider(t *testing.T) *scriptedProvider {
	p := &scriptedProvider{fixture: newFixture(t)}
	p.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		base := "http://" + r.Host
		answers := jsonObject{
			"/.well-known/openid-configuration": jsonObject{
				"issuer": base, "authorization_endpoint": base + "/auth", "token_endpoint": base + "/token", "jwks_uri": base + "/keys",
				"id_token_signing_alg_values_supported": []string{"ES256", "RS256", "EdDSA"},
			},
			"/keys":  json.RawMessage(p.issuer.JWKS()),
			"/token": p.tokens,
		}
		_ = json.NewEncoder(w).Encode(answers[r.URL.Path])
	}))
	t.Cleanup(p.server.Close)
	p.config.OpenID = &OpenID{
		Issuer: p.server.URL, ClientID: "console", Scopes: []string{"toolgate:approve"}, GroupsClaim: "realm.roles", SessionTime: time.Hour,
	}
	return p
}

func cookiesOf(r response) string {
	var pairs []string
	for _, line := range r.Header().Values("Set-Cookie") {
		pair, _, _ := strings.Cut(line, ";")
		pairs = append(pairs, pair)
	}
	return strings.Join(pairs, "; ")
}

// begin returns the callback's request line and the flow's cookie, and has the provider vouch for claims.
func (p *scriptedProvider) begin(signer *identitytest.Issuer, scope string, claims jsonObject) (line, cookie string) {
	begun := p.send("GET "+beginPath+"?next=/effects", "").is(http.StatusSeeOther)
	location, err := url.Parse(begun.Header().Get("Location"))
	p.check(err)
	asked := location.Query()
	all := jsonObject{"iss": p.server.URL, "aud": "console", "sub": "u1", "nonce": asked.Get("nonce"), "exp": time.Now().Add(time.Minute).Unix()}
	maps.Copy(all, claims)
	p.tokens = jsonObject{"access_token": "opaque", "token_type": "Bearer", "id_token": signer.Sign(all)}
	if scope != "" {
		p.tokens["scope"] = scope
	}
	return "GET " + callbackPath + "?code=c&state=" + asked.Get("state"), cookiesOf(begun)
}

func (p *scriptedProvider) signInWith(scope string, claims jsonObject) response {
	line, cookie := p.begin(p.issuer, scope, claims)
	return p.send(line, "", "Cookie", cookie)
}

func TestOnlyThisFlowsIDTokenSignsIn(t *testing.T) {
	p := newScriptedProvider(t)
	for _, claims := range []jsonObject{{"nonce": "another"}, {"aud": "another"}, {"azp": "another"}, {"iss": "https://another.test"}, {"exp": 1}, {"sub": ""}} {
		p.signInWith("toolgate:approve", claims).is(http.StatusUnauthorized, "ID token is not valid")
	}
	line, cookie := p.begin(identitytest.New(t), "toolgate:approve", nil)
	p.send(line, "", "Cookie", cookie).is(http.StatusUnauthorized, "ID token is not valid")

	_, otherFlow := p.begin(p.issuer, "toolgate:approve", nil)
	line, cookie = p.begin(p.issuer, "toolgate:approve", nil)
	p.send(line, "").is(http.StatusUnauthorized, "another browser")
	p.send(line, "", "Cookie", otherFlow).is(http.StatusUnauthorized, "another browser")
	p.send(line+"&error=access_denied", "", "Cookie", cookie).is(http.StatusForbidden, "access_denied")
	if to := p.send(line, "", "Cookie", otherFlow+"; "+cookie).is(http.StatusSeeOther).Header().Get("Location"); to != "/effects" {
		t.Errorf("the sign-in leads to %q", to)
	}
}

func TestAScopeCountsOnlyIfItWasGranted(t *testing.T) {
	p := newScriptedProvider(t)
	p.signInWith("", nil).is(http.StatusForbidden, "makes you an approver")
	p.signInWith("openid", jsonObject{"realm": jsonObject{"roles": []string{"toolgate:approve"}}}).is(http.StatusForbidden)
	p.signInWith("openid toolgate:approve", nil).is(http.StatusSeeOther)
}

func TestSigningOutEndsTheSessionEverywhere(t *testing.T) {
	p := newScriptedProvider(t)
	cookie := cookiesOf(p.signInWith("toolgate:approve", nil))
	p.send("GET /approvals", "", "Cookie", cookie).is(http.StatusOK)
	signedOut := cookiesOf(p.send("POST /signout", "", "Cookie", cookie))
	p.send("GET /approvals", "", "Cookie", signedOut).is(http.StatusUnauthorized, "You have signed out")
	p.send("GET /approvals", "", "Cookie", cookie).is(http.StatusUnauthorized, "expired")
}

func TestAProviderThatIsDownStopsNoOtherSignIn(t *testing.T) {
	p := newScriptedProvider(t)
	p.server.Close()
	p.send("GET "+beginPath, "").is(http.StatusServiceUnavailable, "cannot be reached", `name="token"`)
	p.send("GET /approvals", "", "Cookie", p.signIn(adminToken)).is(http.StatusOK)
}

func TestNobodyAnswersForTheirOwnCallUnderAnotherName(t *testing.T) {
	p := newScriptedProvider(t)
	verified := jsonObject{"email": "ann@example.org", "email_verified": true, "preferred_username": "ann"}
	unverified := jsonObject{"email": "ann@example.org"}
	for n, c := range []struct {
		claims  jsonObject
		caller  tool.Caller
		refusal string
	}{
		{verified, tool.Caller{ID: "u1"}, "is your own"},
		{verified, tool.Caller{ID: "Ann@Example.org"}, "is your own"},
		{verified, tool.Caller{ID: "user:ann"}, "is your own"},
		{verified, tool.Caller{ID: "4711", Claims: jsonObject{"email": "ann@example.org"}}, "is your own"},
		{unverified, tool.Caller{ID: "ann@example.org"}, "is your own"},
		{unverified, tool.Caller{ID: "bob@example.org"}, "may be your own"},
		{nil, tool.Caller{ID: "4711", Claims: jsonObject{"email": "bob@example.org"}}, "may be your own"},
		{verified, tool.Caller{ID: "joann@example.org"}, ""},
		{nil, tool.Caller{ID: "build-agent"}, ""},
	} {
		request := fromAgent(fmt.Sprintf(`{"name":"send","arguments":{"n":%d}}`, n))
		request.Caller = &c.caller
		id := p.engine.Check(t.Context(), request).ApprovalID
		browser := httptest.NewRequest(http.MethodGet, "/", nil)
		browser.Header.Set("Cookie", cookiesOf(p.signInWith("toolgate:approve", c.claims)))
		desk, err := (&handler{Config: p.config, engine: p.engine}).deskOf(browser)
		p.check(err)
		_, err = desk.Approve(t.Context(), id, "")
		if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%v for %+v: got %v, want %q", c.claims, c.caller, err, c.refusal)
		}
	}
}
