package e2e_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"

	"toolgate.example/toolgate/e2e/harness"
)

const (
	clientSecret = "the-secret-of-the-console"
	signInPack   = `
pack: {name: office, version: "1"}
identity:
  jwt: {issuer: https://id.example.org, audience: briefings, jwks: keys.json}
policy:
  tool-validation: {declared_tools: [send]}
  approval:
    tools:
      send: {approvers: "toolgate:approve", approver_groups: reviewers}
`
)

// A signInSite is two replicas on one store, behind a proxy with TLS and a path
// that gives them requests in turn, and a real OpenID provider.
type signInSite struct {
	browser
	url      string
	provider *harness.Process
	replicas []office
	cookie   atomic.Pointer[string] // the browser's last Cookie header
}

func openSignInSite(t *testing.T, flags ...string) *signInSite {
	t.Helper()
	s := &signInSite{browser: startBrowser(t)}
	var admins []string
	var turn atomic.Int64
	front := httptest.NewUnstartedServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		// The two steps of a sign-in always reach different replicas.
		replica := int(turn.Add(1)) % 2
		if step, isSignIn := strings.CutPrefix(r.In.URL.Path, "/gate/signin/"); isSignIn {
			replica = map[string]int{"openid": 0, "callback": 1}[step]
		}
		s.cookie.Store(new(r.In.Header.Get("Cookie")))
		r.SetURL(&url.URL{Scheme: "http", Host: admins[replica]})
	}})
	front.Config.ErrorLog = log.New(io.Discard, "", 0) // Chromium tries the certificate before it excuses it
	t.Cleanup(front.Close)
	s.url = "https://" + front.Listener.Addr().String() + "/gate"

	script := harness.Node(t, "openid_provider.mjs", s.url+"/signin/callback")
	s.provider = harness.Command{Args: script, Env: []string{"CLIENT_SECRET=" + clientSecret}}.Start(t)
	s.provider.Says("issuer http", 1)
	provider := regexp.MustCompile(`issuer (http\S+)`).FindStringSubmatch(s.provider.Stderr())[1]

	issuer := harness.NewIssuer(t)
	dir := harness.WriteFiles(t, map[string]string{"pack.yaml": signInPack, "keys.json": issuer.JWKS})
	flags = append(flags, "--http", "127.0.0.1:0", "--store", filepath.Join(dir, "toolgate.db"),
		"--admin-url", s.url, "--oidc-issuer", provider, "--oidc-client-id", "console")
	for range 2 {
		serve := harness.Serve{Pack: filepath.Join(dir, "pack.yaml"), Flags: flags, Env: []string{"TOOLGATE_OIDC_CLIENT_SECRET=" + clientSecret}}
		replica := office{Toolgate: harness.StartToolgate(t, serve.WithAdmin()), t: t, issuer: issuer}
		s.replicas = append(s.replicas, replica)
		admins = append(admins, replica.Address("admin"))
	}
	front.StartTLS()
	inBrowser(s.browser, chromedp.Navigate("about:blank"))
	if _, err := chromedp.Call(s.ctx, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true}); err != nil {
		t.Fatal(err)
	}
	return s
}

// ask returns the id of a new approval.
func (s *signInSite) ask(caller string) string {
	return s.replicas[0].post(caller, "/v1/calls", `{"name":"send","arguments":{"to":"Oslo"}}`).ApprovalID
}

// signInAs goes from the sign-in page through the provider's two pages.
func (s *signInSite) signInAs(name string) {
	s.t.Helper()
	s.load(press("#openid"))
	s.load(typeIn("[name=login]", name), typeIn("[name=password]", "any"), press("[type=submit]"))
	s.load(press("[type=submit]"))
}

// submitApproval sends the form as a browser without scripts does.
func (s *signInSite) submitApproval(id string) {
	s.t.Helper()
	script := fmt.Sprintf(`{ const form = document.querySelector("[name=reason]").form; form.action = %q; form.submit() }`, s.url+"/approvals/"+id+"/approve")
	s.load(chromedp.Evaluate[chromedp.Void](script))
}

func TestPeopleSignInAtARealProvider(t *testing.T) {
	t.Parallel()
	s := openSignInSite(t)
	own := s.ask("ann@example.org")
	others := s.ask("research-agent")

	s.load(chromedp.Navigate(s.url + "/approvals/" + others))
	s.fits("signin-openid")
	s.signInAs("ann")
	s.shows("ann@example.org", "Oslo")
	s.submitApproval(others)
	_, session, _ := strings.Cut(*s.cookie.Load(), "toolgate_session=")
	session, _, _ = strings.Cut(session, ";")
	if session == "" || len(session) > 64 {
		t.Errorf("with 2,001 groups the session's cookie is %q", session)
	}
	var answered struct {
		By string `json:"answered_by"`
	}
	header := http.Header{"Authorization": {"Bearer " + harness.ApproverToken}}
	body := s.replicas[1].Approver().Send(t, request{Method: http.MethodGet, Path: "/api/approvals/" + others, Header: header}).Body
	if err := json.Unmarshal([]byte(body), &answered); err != nil || answered.By != "ann@example.org" {
		t.Errorf("the approval is %s (%v)", body, err)
	}
	asAnn := request{Method: http.MethodPost, Path: "/approvals/" + own + "/approve", Header: http.Header{"Cookie": {*s.cookie.Load()}}}
	if refused := s.replicas[0].Approver().Send(t, asAnn); !strings.Contains(refused.Body, "your own") {
		t.Errorf("her own call got %d: %s", refused.Status, refused.Body)
	}

	s.load(press("#signout"))
	s.shows("You have signed out")
	s.fits("signin-signed-out")

	s.provider.Kill()
	s.replicas[0].Stop()
	s.replicas[0].Restart()
	s.replicas[0].Approver().Answer(t, harness.Approval{ID: own}, "approve")
	for _, replica := range s.replicas {
		if strings.Contains(replica.Stderr(), clientSecret) {
			t.Error("the client's secret is in the log")
		}
	}
}

func TestSomeoneWhoIsNoApproverIsToldSo(t *testing.T) {
	t.Parallel()
	s := openSignInSite(t)
	s.load(chromedp.Navigate(s.url + "/approvals"))
	s.signInAs("eve")
	s.shows("eve@example.org", "makes you an approver")
	s.fits("signin-no-approver")
}

func TestAnExpiredSignInReturnsWithWhatWasTyped(t *testing.T) {
	t.Parallel()
	s := openSignInSite(t, "--oidc-scopes", "email,toolgate:approve")
	id := s.ask("research-agent")
	s.load(chromedp.Navigate(s.url + "/approvals/" + id))
	s.signInAs("carl") // who has the scope, and no group
	inBrowser(s.browser, typeIn("[name=reason]", "Checked with Oslo"))

	// Another client with the same cookie ends the session in the store, as its time would.
	header := http.Header{"Cookie": {*s.cookie.Load()}}
	s.replicas[0].Approver().Send(t, request{Method: http.MethodPost, Path: "/signout", Header: header})
	s.submitApproval(id)
	s.shows("expired", "was not sent")
	s.fits("signin-expired")
	s.load(press("#openid"))
	if typed := inBrowser(s.browser, chromedp.Evaluate[string](`document.querySelector("[name=reason]").value`)); typed != "Checked with Oslo" {
		t.Errorf("the form has %q", typed)
	}
}
