package admin

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
)

func TestOnlyAValidSessionSeesAPage(t *testing.T) {
	f := newFixture(t)
	id := f.call("send", `{"to":"Oslo"}`).ApprovalID
	own := handler{Config: f.config}
	other := handler{Config: Config{Token: "an earlier token"}}
	later := time.Now().Unix() + 60
	for _, session := range []string{"", adminToken, own.pass(time.Now().Unix() - 1), other.pass(later), newFixture(t).jwt("ann", "toolgate:approve")} {
		f.send("GET /approvals", "", "Cookie", cookieName+"="+session).is(http.StatusUnauthorized).lacks("Oslo")
		f.send("POST /approvals/"+id+"/approve", "", "Cookie", cookieName+"="+session).is(http.StatusUnauthorized, `value="/approvals/`+id+`"`)
	}
	for _, token := range []string{adminToken, f.jwt("ann", "toolgate:approve")} {
		f.send("GET /approvals", "", "Cookie", f.signIn(token)).is(http.StatusOK, "Oslo")
	}
	f.send("POST /signin", "token=wrong").is(http.StatusUnauthorized).lacks("wrong")
	f.send("POST /signin", "token="+f.jwt("ann", "toolgate:approve "+strings.Repeat("x", maxCookie))).is(http.StatusBadRequest, "cannot keep")
}

func TestWithNoAdminTokenNobodyIsTheOperator(t *testing.T) {
	f := newFixture(t)
	f.config.Token = ""
	f.send("POST /signin", "token=").is(http.StatusUnauthorized)
	f.send("GET /approvals", "", "Cookie", cookieName+"="+new(handler).pass(time.Now().Unix()+60)).is(http.StatusUnauthorized)
}

func TestASignInLeadsOnlyToTheConsole(t *testing.T) {
	f := newFixture(t)
	for next, want := range map[string]string{
		"/approvals/AB12": "/approvals/AB12", "/effects/A.b-_.c": "/effects/A.b-_.c",
		"": "/approvals", "//example.org": "/approvals", `/\example.org`: "/approvals",
		"https://example.org/approvals": "/approvals", "/approvals/..": "/approvals", "/decisions\n": "/approvals",
	} {
		if got := f.send("POST /signin", url.Values{"token": {adminToken}, "next": {next}}.Encode()).Header().Get("Location"); got != want {
			t.Errorf("next=%q leads to %q, want %q", next, got, want)
		}
	}
}

func TestBehindAProxyWithTLSAndAPath(t *testing.T) {
	f := newFixture(t)
	f.config.URL = &url.URL{Scheme: "https", Host: "ops.example.org", Path: "/gate"}
	signedIn := f.send("POST /gate/signin", "token="+adminToken, "Origin", "https://ops.example.org").is(http.StatusSeeOther).Header()
	cookie, err := http.ParseSetCookie(signedIn.Get("Set-Cookie"))
	f.check(err)
	if !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteLaxMode || cookie.Path != "/gate/" ||
		strings.Contains(cookie.Value, adminToken) || signedIn.Get("Location") != "/gate/approvals" {
		t.Errorf("got %v", signedIn)
	}
	for _, path := range []string{"/gate/approvals", "/approvals"} {
		f.send("GET "+path, "", "Cookie", cookieName+"="+cookie.Value).is(http.StatusOK, `href="/gate/console.css"`)
	}
}

func TestOtherSitesCanNeitherPostNorFrame(t *testing.T) {
	f := newFixture(t)
	page := "/approvals/" + f.call("send", `{}`).ApprovalID
	cookie := f.signIn(adminToken)
	for _, line := range []string{"POST " + page + "/approve", "POST /signin", "POST /signout"} {
		f.send(line, "token="+adminToken, "Cookie", cookie, "Sec-Fetch-Site", "same-site").is(http.StatusForbidden)
		f.send(line, "token="+adminToken, "Cookie", cookie, "Origin", "https://example.org").is(http.StatusForbidden)
	}
	got := f.send("GET "+page, "", "Cookie", cookie, "Sec-Fetch-Site", "cross-site").is(http.StatusOK, "badge pending").Header()
	if csp := got.Get("Content-Security-Policy"); !strings.Contains(csp, "default-src 'none'") || !strings.Contains(csp, "frame-ancestors 'none'") {
		t.Errorf("the policy is %q", csp)
	}
}
