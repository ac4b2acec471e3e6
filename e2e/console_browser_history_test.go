package e2e_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func stories(t *testing.T, b browser) {
	o := openOffice(t)
	asked := o.ask("research-agent", 1)
	repeated := o.ask("research-agent", 1).ID
	b.signInAt(o.console()+"/approvals", consoleToken)
	b.shows(asked.ID, asked.ApprovalID)

	o.answer("ann", "/approvals/"+asked.ApprovalID+"/approve", `{"reason":"The board asked for it"}`)
	ran := o.run("send_briefing", briefingNumber(1), `{"error":"timeout"}`)
	o.answer("bob", "/effects/"+ran+"/resolve", `{"effect":"committed"}`)
	for _, id := range []string{asked.ID, repeated, ran, ` "` + asked.ApprovalID + `". `} {
		b.set("#search", id)
		b.load(typeIn("#search", kb.Enter))
		for _, part := range []string{"pending", "approved by ann", "The board asked for it", "effect unknown", "resolved by bob"} {
			b.awaits("#rows", part)
		}
	}
	b.fitsScreen("story")

	refused := o.call("refund", `{}`, "invalid_arguments").ID
	b.load(press(`nav [href="/history"]`))
	b.set("[name=verdict]", "block")
	b.load(press("#filter"))
	b.has(1, "#rows > li")
	b.awaits("#rows", o.Decision(refused).Findings[0].Message)
	b.load(press("#rows a.id"))
	b.shows("All that happened under " + refused)

	b.load(typeIn("#search", "no-such-id"+kb.Enter))
	b.has(1, ".problem")
	b.load(chromedp.Reload())
	b.has(1, ".problem")
}

func theOverview(t *testing.T, b browser) {
	o := openOffice(t)
	for n := range 3 {
		o.call("delete_report", fmt.Sprintf(`{"path":"/reports/final/%d"}`, n), "allow")
		o.call("delete_report", fmt.Sprintf(`{"path":"/reports/drafts/%d"}`, n), "allow")
	}
	o.call("refund", `{}`, "invalid_arguments")
	o.post("<b>night&batch</b>", "/v1/calls", `{"name":"shell","arguments":{}}`)
	o.ask("billing-agent", 1)
	b.signInAt(o.console()+"/overview", consoleToken)
	b.load(press(`.ranges [href$="1h"]`))
	for selector, want := range map[string]string{"#calls b": "9", "#refused b": "2", "#held b": "1", "#shadow b": "3"} {
		if got := b.text(selector); got != want {
			t.Errorf("%s is %q, want %s", selector, got, want)
		}
	}
	b.shows("<b>night&batch</b>")
	b.do(press("summary"))
	b.fitsScreen("overview")

	for selector, rows := range map[string]int{
		"#refused":                                     2,
		`[aria-label^="What shadow"] th a`:             3,
		`[aria-label="By tool"] th a`:                  6,
		`[aria-label="By caller"] th a[href*="batch"]`: 1,
	} {
		b.load(press(selector))
		b.has(rows, "#rows > li")
		b.load(press(`nav [href="/overview"]`))
	}
}
