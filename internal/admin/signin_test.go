package admin

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestAnExpiredSignInIsCalledSoAndKeepsWhatWasTyped(t *testing.T) {
	f := newFixture(t)
	page := "/approvals/" + f.call("send", `{}`).ApprovalID
	expired := f.issuer.Sign(map[string]any{"iss": "https://id.example.org", "aud": "office", "sub": "ann", "scope": "toolgate:approve", "exp": 1})
	f.api(expired, "GET /api/approvals", "").is(http.StatusUnauthorized, "expired")
	oldPass := (&handler{Config: f.config}).pass(1)
	for _, cookie := range []string{cookieName + "=" + expired, cookieName + "=" + oldPass, traceCookie + "=" + traceIn} {
		draft := cookiesOf(f.send("POST "+page+"/deny", "reason=Not+on+Fridays", "Cookie", cookie).is(http.StatusUnauthorized, "expired"))
		f.send("GET "+page, "", "Cookie", f.signIn(adminToken)+"; "+draft).is(http.StatusOK, "Not on Fridays")
	}
	long := strings.Repeat("x", maxCookie)
	f.send("POST "+page+"/deny", "reason="+long).is(http.StatusUnauthorized, "Copy it", long)
	f.send("GET "+page, "").is(http.StatusUnauthorized).lacks("expired")
}

func TestALinkOpensTheLocalConsoleOnce(t *testing.T) {
	const address = "127.0.0.1:4000"
	f := newFixture(t)
	local := NewLocal(f.engine, address, f.config)
	get := func(url, cookie string) response {
		request := httptest.NewRequest(http.MethodGet, url, nil)
		request.Header.Set("Cookie", cookie)
		recorder := httptest.NewRecorder()
		local.ServeHTTP(recorder, request)
		return response{recorder, t}
	}
	get("http://"+address+linkPath, "").is(http.StatusUnauthorized)
	replaced := local.NewLink()
	link := local.NewLink()
	get(replaced, "").is(http.StatusUnauthorized)
	get(strings.Replace(link, "127.0.0.1", "rebound.test", 1), "").is(http.StatusForbidden)
	opened := get(link, "").is(http.StatusSeeOther)
	get(link, "").is(http.StatusUnauthorized, "has been used")

	page := opened.Header().Get("Location")
	get("http://"+address+page, cookiesOf(opened)).is(http.StatusOK)
	get("http://"+address+page, "").is(http.StatusUnauthorized, "new link").lacks(`name="token"`)
	get("http://rebound.test:4000"+page, cookiesOf(opened)).is(http.StatusForbidden)
	if cookie := opened.Header().Get("Set-Cookie"); strings.Contains(cookie, "Path=/;") {
		t.Errorf("every server on loopback would get %s", cookie)
	}

	late := local.NewLink()
	local.expires = time.Now()
	get(late, "").is(http.StatusUnauthorized, "expired")
}
