package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"toolgate.example/toolgate/e2e/harness"
)

const (
	consoleToken = "the-token-of-the-console-tests"
	consolePack  = `
pack: {name: briefings, version: "1.0.0"}
identity:
  jwt: {issuer: https://id.example.org, audience: briefings, jwks: keys.json}
policy:
  tool-validation:
    declared_tools: [send_briefing, refund, delete_report]
    schemas:
      refund: {type: object, required: [order]}
  argument-validation: {}
  tool-access:
    mode: shadow
    tools:
      delete_report:
        paths: {fields: [path], under: [/reports/drafts]}
  approval:
    tools:
      send_briefing: {expires: 15m}
    webhook: {endpoint: %q, secret_key_ref: {env: HOOK_KEY}}
  idempotency:
    tools:
      send_briefing: {keep: 1h}
      refund: {keep: 1h}
`
)

// An office is toolgate with a console, and an agent that uses its dispatch API.
type office struct {
	*harness.Toolgate
	t      *testing.T
	issuer harness.Issuer
	links  chan string // of the first webhook
	pack   string
}

type officeAnswer struct {
	ID            string `json:"decision_id"`
	ApprovalID    string `json:"approval_id"`
	Verdict, Code string
	Result        json.RawMessage
}

func openOffice(t *testing.T, flags ...string) office {
	t.Helper()
	o := office{t: t, issuer: harness.NewIssuer(t), links: make(chan string, 1)}
	chat := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var message struct{ URL string }
		_ = json.NewDecoder(r.Body).Decode(&message) // an empty link fails its test
		select {
		case o.links <- message.URL:
		default:
		}
	}))
	t.Cleanup(chat.Close)
	dir := harness.WriteFiles(t, map[string]string{"pack.yaml": fmt.Sprintf(consolePack, chat.URL), "keys.json": o.issuer.JWKS})
	o.pack = filepath.Join(dir, "pack.yaml")
	return o.replica(flags...)
}

// replica is another toolgate with the same pack.
func (o office) replica(flags ...string) office {
	o.t.Helper()
	o.Toolgate = harness.StartToolgate(o.t, harness.Serve{
		Pack: o.pack, Flags: append([]string{"--http", "127.0.0.1:0", "--admin", "127.0.0.1:0"}, flags...),
		Env: []string{"TOOLGATE_ADMIN_TOKEN=" + consoleToken + "\n", "HOOK_KEY=a-key-for-the-webhook"},
	})
	return o
}

func (o office) post(caller, path, body string) (answer officeAnswer) {
	o.t.Helper()
	header := http.Header{"Authorization": {"Bearer " + o.issuer.Token(o.t, harness.Claims{"sub": caller})}}
	response := harness.Client{Address: o.Address("http")}.Send(o.t, request{Path: path, Host: "tools.example.org", Header: header, Body: body})
	if err := json.Unmarshal([]byte(response.Body), &answer); err != nil {
		o.t.Fatal(err)
	}
	return answer
}

// call checks that the answer has the wanted verdict or code.
func (o office) call(tool, arguments, want string) officeAnswer {
	o.t.Helper()
	answer := o.post("research-agent", "/v1/calls", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
	if answer.Verdict != want && answer.Code != want {
		o.t.Fatalf("%s %s: got %+v, want %s", tool, arguments, answer, want)
	}
	return answer
}

// run makes a call that is allowed, reports its end and returns its id.
func (o office) run(tool, arguments, report string) string {
	o.t.Helper()
	id := o.call(tool, arguments, "allow").ID
	o.post("research-agent", "/v1/calls/"+id+"/result", report)
	return id
}

func TestTheConsoleInABrowser(t *testing.T) {
	t.Parallel()
	harness.Binary(t) // before the windows' time starts
	chromium := startBrowser(t)
	chromium.do(chromedp.Navigate("about:blank"))
	for name, scenario := range map[string]func(*testing.T, browser){
		"a day's work":    aDaysWork,
		"sixty pending":   sixtyPending,
		"a later page":    aLaterPage,
		"live updates":    liveUpdates,
		"two approvers":   twoApprovers,
		"without scripts": withoutScripts,
		"own call":        ownCall,
		"expired sign-in": expiredSignIn,
		"effects":         unknownEffects,
		"stories":         stories,
		"overview":        theOverview,
		"two replicas":    twoReplicas,
		"store outage":    storeOutage,
		"behind a proxy":  behindAProxy,
	} {
		for _, s := range []screen{desktop, phone} {
			t.Run(name+"/"+s.name, func(t *testing.T) {
				t.Parallel()
				scenario(t, chromium.newWindow(t, s))
			})
		}
	}
}

func aDaysWork(t *testing.T, b browser) {
	const (
		briefing = `{"recipients":["board@example.org","finance@example.org"],"subject":"Third-quarter briefing",` +
			`"body":"Revenue is up 12% on the quarter.\nThe full report is attached.","attachment":{"id":9007199254740993,"confidential":true}}`
		markup = `<img src=x onerror="document.title='ran'"><b>now</b>`
		refund = `{"order":"A-1042","cents":12900}`
	)
	odd := fmt.Sprintf(`{"recipients":["press@example.org\u200b"],"subject":%q,"file":"report\u202efdp.exe","urgent":"true","cc":[]}`, markup)
	o := openOffice(t)
	yes := o.call("send_briefing", briefing, "pending").ApprovalID
	harness.Eventually(t, "the webhook", func() bool { return len(o.links) > 0 })

	// The webhook's link survives the sign-in, and a wrong token.
	b.load(chromedp.Navigate(<-o.links))
	b.load(typeIn("#token", "wrong"+kb.Enter))
	b.shows("neither the admin token")
	b.fitsScreen("signin")
	b.load(typeIn("#token", o.issuer.Token(t, harness.Claims{"sub": "on-call", "scope": "toolgate:approve"})+kb.Enter))
	console := "http://" + o.Address("admin")
	if at := inBrowser(b, chromedp.Location()); at != console+"/approvals/"+yes {
		t.Fatalf("the link led to %s", at)
	}
	b.shows("finance@example.org", "9007199254740993")
	b.load(press(".back"))
	b.fitsScreen("console")

	no := o.call("send_briefing", odd, "pending").ApprovalID
	b.load(chromedp.Reload())
	b.shows(markup, "U+200B", "U+202E")
	if inBrowser(b, chromedp.Evaluate[bool](`document.querySelector(".arguments img, .arguments b") != null || document.cookie != ""`)) {
		t.Error("the arguments became elements, or a script can read the session")
	}
	b.fitsScreen("approvals")
	b.do(press(card(yes, ".approve")))
	b.awaits(card(yes, ".answer"), "Approved by on-call")
	b.hasInView(card(yes, ".notice"))
	o.run("send_briefing", briefing, `{"result":{"sent":2}}`)
	o.call("send_briefing", briefing, "replay")

	// By keyboard, Deny comes straight after the reason.
	b.load(chromedp.Navigate(console + "/approvals/" + no))
	b.do(typeIn("[name=reason]", "Not to the press"+kb.Enter+"Ask legal"), chromedp.KeyEvent(kb.Tab+kb.Enter))
	b.awaits(".answer", "Denied by on-call: “Not to the press\nAsk legal”")
	b.hasInView(".answer .notice")
	b.fitsScreen("denied")
	o.call("send_briefing", odd, "approval_denied")

	o.call("refund", `{}`, "invalid_arguments")
	o.run("refund", refund, `{"error":"timeout"}`)
	b.load(press(`nav [href="/effects"]`))
	b.fitsScreen("effects")
	b.do(typeIn("[name=result]", `{"refund":7}`), press("[value=committed]"))
	b.awaits(".answer", "Resolved by on-call")
	if result := o.call("refund", refund, "replay").Result; string(result) != `{"refund":7}` {
		t.Errorf("the replay is %s", result)
	}

	b.load(press("#signout"))
	b.shows("signed out")
	b.load(chromedp.Navigate(console + "/decisions"))
	b.load(typeIn("#token", consoleToken+kb.Enter))
	b.shows("History", "invalid_arguments", "replayed", "by on-call")
	b.fitsScreen("history")
}
