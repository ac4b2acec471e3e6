package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"toolgate.example/toolgate/e2e/harness"
)

// card selects a part of an approval's or an effect's card.
func card(id, part string) string { return `[id="` + id + `"] ` + part }

func (o office) console() string { return "http://" + o.Address("admin") }

func (o office) approver(name string) string {
	return o.issuer.Token(o.t, harness.Claims{"sub": name, "scope": "toolgate:approve"})
}

// enter opens a page of the console, and signs in as an approver.
func (o office) enter(b browser, page string) {
	o.t.Helper()
	b.signInAt(o.console()+page, o.approver("on-call"))
}

func (b browser) signInAt(address, token string) {
	b.t.Helper()
	b.load(chromedp.Navigate(address))
	b.pasteToken(token)
}

func (b browser) pasteToken(token string) {
	b.t.Helper()
	b.set("#token", token)
	b.load(typeIn("#token", kb.Enter))
}

// set pastes into a field, or chooses from a menu.
func (b browser) set(selector, value string) {
	b.t.Helper()
	inBrowser(b, chromedp.Evaluate[string](fmt.Sprintf(`document.querySelector(%q).value = %q`, selector, value)))
}

func briefingNumber(n int) string {
	return fmt.Sprintf(`{"recipients":["team-%d@example.org"],"subject":"Weekly briefing %d"}`, n%7, n)
}

// ask makes a call that waits for a person.
func (o office) ask(caller string, n int) officeAnswer {
	o.t.Helper()
	return o.post(caller, "/v1/calls", `{"name":"send_briefing","arguments":`+briefingNumber(n)+`}`)
}

// answer is another person's, through the API.
func (o office) answer(name, path, body string) {
	o.t.Helper()
	header := http.Header{"Authorization": {"Bearer " + o.approver(name)}}
	response := harness.Client{Address: o.Address("admin")}.Send(o.t, request{Path: "/api" + path, Header: header, Body: body})
	if response.Status != http.StatusOK {
		o.t.Fatalf("%s: %d %s", path, response.Status, response.Body)
	}
}

// places says where on the page the first cards and their answers are.
func (b browser) places(cards int) string {
	b.t.Helper()
	return inBrowser(b, chromedp.Evaluate[string](fmt.Sprintf(`[...document.querySelectorAll("article, .answer")].slice(0, %d)
		.map(e => e.id + " at " + Math.round(e.getBoundingClientRect().top + scrollY)).join()`, 2*cards)))
}

func sixtyPending(t *testing.T, b browser) {
	o := openOffice(t)
	callers := []string{"research-agent", "billing-agent", "support-agent", "sales-agent", "night-batch"}
	for n := range 60 {
		o.ask(callers[n%len(callers)], n)
	}
	o.enter(b, "/approvals")
	b.awaits("#totals", "60 pending")
	b.fitsScreen("sixty")

	b.set("#filter-caller", "billing-agent")
	b.load(press("#filter"))
	b.awaits("#totals", "12 pending of 60")
	b.do(press("#tick-all"))
	b.awaits("#ticked", "12 selected")
	b.fitsScreen("ticked")

	// A call that comes after the ticks is not among them.
	late := o.ask("billing-agent", 60).ApprovalID
	b.awaits(card(late, ".badge"), "pending")
	b.do(typeIn("#several textarea", "Checked"), press("#several [value=approve]"))
	b.awaits("#toast", "Approved 12 of 12")
	b.hasInView("#toast")
	b.has(12, "article[data-state=approved]")
	b.awaits("#totals", "1 pending of 49")
	b.fitsScreen("several")
	if verdict := o.ask("billing-agent", 1).Verdict; verdict != "allow" {
		t.Errorf("a ticked call is %s", verdict)
	}
	if verdict := o.ask("billing-agent", 60).Verdict; verdict != "pending" {
		t.Errorf("the late call is %s", verdict)
	}
}

func aLaterPage(t *testing.T, b browser) {
	o := openOffice(t)
	var last string
	for n := range 51 {
		last = o.ask("research-agent", n).ApprovalID
	}
	o.enter(b, "/approvals")
	b.load(press("#more"))
	b.has(1, "article")
	b.do(press(card(last, ".deny")))
	b.awaits(card(last, ".answer"), "Denied by on-call")
	b.load(chromedp.Reload())
	b.awaits("#totals", "50 pending")
	b.has(50, "article")
}

func liveUpdates(t *testing.T, b browser) {
	o := openOffice(t)
	o.enter(b, "/approvals")
	b.shows("No call is waiting")
	var ids []string
	for n := range 4 {
		ids = append(ids, o.ask("research-agent", n).ApprovalID)
	}
	b.awaits("#totals", "4 pending")
	b.do(press(card(ids[2], ".tick")), typeIn(card(ids[1], "textarea"), "Too late"), typeIn(card(ids[3], "textarea"), "Half a th"))
	before := b.places(4)

	o.answer("ann", "/approvals/"+ids[0]+"/deny", `{"reason":"`+strings.Repeat("A long reason. ", 60)+`"}`)
	o.answer("ann", "/approvals/"+ids[1]+"/approve", "")
	o.ask("research-agent", 4)
	b.awaits(card(ids[0], ".answer"), "Denied by ann")
	b.awaits(card(ids[1], ".answer"), "Approved by ann")
	b.awaits("#totals", "3 pending")
	if after := b.places(4); after != before {
		t.Errorf("cards moved from\n%s to\n%s", before, after)
	}
	b.do(chromedp.KeyEvent("ought"))
	b.holds(card(ids[3], "textarea"), "Half a thought")
	b.holds(card(ids[1], "textarea"), "Too late")
	b.has(1, card(ids[2], ".tick:checked"))
	b.has(5, "article")
	b.fitsScreen("live")
}

func twoApprovers(t *testing.T, b browser) {
	o := openOffice(t)
	raced := o.ask("research-agent", 0).ApprovalID
	tapped := o.ask("research-agent", 1).ApprovalID
	o.enter(b, "/approvals")
	// With no live updates, the denial is sure to come before the news of the approval.
	inBrowser(b, chromedp.Evaluate[int](`changes = NaN, 0`))
	o.answer("ann", "/approvals/"+raced+"/approve", "")
	b.do(typeIn(card(raced, "textarea"), "Wrong list"), press(card(raced, ".deny")))
	b.awaits(card(raced, ".answer"), "ann approved this call")
	b.hasInView(card(raced, ".problem"))
	b.fitsScreen("overrule")
	b.do(press(card(raced, ".withdraw button")))
	b.awaits(card(raced, ".answer"), "who withdrew the approval of ann: “Wrong list”")

	// Both taps come before the answer does.
	inBrowser(b, chromedp.Evaluate[int](fmt.Sprintf(`(e => { e.click(); e.click(); return 0 })(document.querySelector(%q))`, card(tapped, ".approve"))))
	b.awaits(card(tapped, ".answer"), "Approved by on-call")
	b.has(0, ".problem")
	b.load(press(card(tapped, "h2 a")))
	b.fitsScreen("withdraw")
	b.do(press(".withdraw button"))
	b.awaits(".answer", "Denied by on-call")
	o.call("send_briefing", briefingNumber(1), "approval_denied")
}

func withoutScripts(t *testing.T, b browser) {
	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}); err != nil {
		t.Fatal(err)
	}
	o := openOffice(t)
	long := o.call("send_briefing", `{"body":"`+strings.Repeat(`A line.\n`, 80)+`"}`, "pending").ApprovalID
	first := o.ask("research-agent", 1).ApprovalID
	second := o.ask("research-agent", 2).ApprovalID
	raced := o.ask("research-agent", 3).ApprovalID
	o.enter(b, "/approvals")
	b.load(press(card(first, ".tick")), press(card(second, ".tick")), press("#several [value=deny]"))
	b.shows("Denied 2 of 2")

	b.load(press(".back"))
	b.load(press(card(long, ".approve")))
	b.shows("Approved by on-call")
	b.hasInView(".answer .notice")

	b.load(press(".back"))
	o.answer("ann", "/approvals/"+raced+"/deny", "")
	b.load(press(card(raced, ".approve")))
	b.awaits(".problem", "ann")
	b.load(chromedp.Navigate(o.console() + "/approvals/" + raced + "/approve"))
	b.shows("Denied by ann")
}

func ownCall(t *testing.T, b browser) {
	o := openOffice(t)
	id := o.ask("on-call", 0).ApprovalID
	o.enter(b, "/approvals")
	b.awaits(card(id, ".answer"), "your own")
	b.has(0, "article :is(button, input)")
	b.fitsScreen("own")
}

func unknownEffects(t *testing.T, b browser) {
	o := openOffice(t)
	raced := o.run("refund", `{"order":"A-1"}`, `{"error":"timeout"}`)
	mine := o.run("refund", `{"order":"A-2"}`, `{"error":"timeout"}`)
	other := o.post("billing-agent", "/v1/calls", `{"name":"refund","arguments":{"order":"A-3"}}`).ID
	o.post("billing-agent", "/v1/calls/"+other+"/result", `{"error":"timeout"}`)
	o.enter(b, "/effects?caller=research-agent")
	b.awaits("#totals", "2 unknown of 3")

	b.do(typeIn(card(mine, "textarea"), "{refund"), press(card(mine, "[value=committed]")))
	b.awaits(card(mine, ".problem"), "mend it, or leave it empty")
	b.hasInView(card(mine, ".problem"))
	b.load(chromedp.Reload())
	b.holds(card(mine, "textarea"), "{refund")

	o.answer("ann", "/effects/"+raced+"/resolve", `{"effect":"impossible"}`)
	b.awaits(card(raced, ".answer"), "Resolved by ann")
	b.awaits("#totals", "1 unknown of 2")
}
