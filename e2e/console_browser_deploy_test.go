package e2e_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"toolgate.example/toolgate/e2e/harness"
)

func expiredSignIn(t *testing.T, b browser) {
	o := openOffice(t)
	answered := o.ask("research-agent", 1).ApprovalID
	begun := o.ask("research-agent", 2).ApprovalID
	o.enter(b, "/approvals?caller=research-agent")
	b.do(typeIn(card(begun, "textarea"), "Not sure"), typeIn(card(answered, "textarea"), "Wrong quarter"))

	// The browser's token becomes what it will be once its time is up.
	expired := o.issuer.Token(t, harness.Claims{"sub": "on-call", "scope": "toolgate:approve", "exp": time.Now().Add(-time.Hour).Unix()})
	if _, err := chromedp.Call(b.ctx, network.SetCookie, network.SetCookieParams{Name: "toolgate_session", Value: expired, URL: o.console() + "/"}); err != nil {
		t.Fatal(err)
	}
	b.awaits("#toast", "expired")
	b.fitsScreen("paused")
	b.load(press(card(answered, ".deny")))
	b.shows("expired")

	b.pasteToken(o.approver("on-call"))
	b.holds("#filter-caller", "research-agent")
	b.holds(card(begun, "textarea"), "Not sure")
	b.holds(card(answered, "textarea"), "Wrong quarter")
	b.has(2, "article[data-state=pending]")
	b.do(press(card(answered, ".deny")))
	b.awaits(card(answered, ".answer"), "Denied by on-call: “Wrong quarter”")
}

func twoReplicas(t *testing.T, b browser) {
	store := []string{"--store", filepath.Join(t.TempDir(), "shared.db")}
	one := openOffice(t, store...)
	other := one.replica(store...)
	one.enter(b, "/approvals")
	asked := other.ask("research-agent", 1)
	b.awaits(card(asked.ApprovalID, ".badge"), "pending")
	b.do(press(card(asked.ApprovalID, ".approve")))
	b.awaits(card(asked.ApprovalID, ".answer"), "Approved by on-call")
	other.run("send_briefing", briefingNumber(1), `{"result":{"sent":1}}`)

	// A cookie is the host's whatever the port, as it is behind one address.
	for _, replica := range []office{one, other} {
		b.load(chromedp.Navigate(replica.console() + "/history/" + asked.ID))
		b.awaits("#rows", "approved by on-call")
		b.awaits("#rows", "effect committed")
	}
}

func storeOutage(t *testing.T, b browser) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	if err := listener.Close(); err != nil {
		t.Fatal(err)
	}
	data := t.TempDir()
	valkey := harness.StartValkeyAt(t, address, data)
	o := openOffice(t, "--store", "redis://"+address)
	id := o.ask("research-agent", 1).ApprovalID
	o.enter(b, "/approvals")
	b.do(typeIn(card(id, "textarea"), "Fine by me"))

	valkey.Kill()
	b.awaits("#toast", "Updates are paused")
	inBrowser(b, chromedp.Evaluate[int](`scrollTo(0, document.body.scrollHeight), 0`)) // the button comes out from under the message
	b.do(press(card(id, ".approve")))
	b.awaits("#toast", "not confirmed")
	b.holds(card(id, "textarea"), "Fine by me")
	b.fitsScreen("outage")
	b.load(chromedp.Reload())
	b.awaits(".problem", "unavailable")
	b.has(0, ".empty")

	harness.StartValkeyAt(t, address, data)
	b.awaits("html.scripted #totals", "1 pending")
	b.do(press(card(id, ".approve")))
	b.awaits(card(id, ".answer"), "Approved by on-call: “Fine by me”")
}

func behindAProxy(t *testing.T, b browser) {
	const path = "/ops/toolgate"
	proxy := httptest.NewUnstartedServer(nil)
	console := "https://" + proxy.Listener.Addr().String() + path
	o := openOffice(t, "--admin-url", console)
	routes := http.NewServeMux()
	target := &url.URL{Scheme: "http", Host: o.Address("admin")}
	routes.Handle(path+"/", http.StripPrefix(path, &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}))
	proxy.Config.Handler = routes
	proxy.StartTLS()
	t.Cleanup(proxy.Close)
	if _, err := chromedp.Call(b.ctx, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true}); err != nil {
		t.Fatal(err)
	}

	b.signInAt(console+"/", consoleToken)
	asked := o.ask("research-agent", 1)
	b.awaits("#totals", "1 pending")
	b.do(press(".tick"), press("#several [value=approve]"))
	b.awaits("#toast", "Approved 1 of 1")
	b.load(typeIn("#search", asked.ID+kb.Enter))
	b.do(press(".withdraw button"))
	b.awaits(".answer", "Denied by admin-token")
	for _, section := range []string{"effects", "history", "overview"} {
		b.load(press(`nav [href$="/` + section + `"]`))
		b.has(0, `:is([href^="/"], [src^="/"], [action^="/"]):not([href^="`+path+`/"], [src^="`+path+`/"], [action^="`+path+`/"])`)
	}
	b.load(press("#signout"))
	b.shows("signed out")
}
