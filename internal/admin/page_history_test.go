package admin

import (
	"fmt"
	"html"
	"math"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/history"
)

func TestStepsOfACall(t *testing.T) {
	f := newFixture(t)
	cookie := f.signIn(adminToken)
	const valid = `{"result":{"parcel":1}}`
	step := regexp.MustCompile(`<b>(?:schema|policy|handler|result)</b> (.*?)</li>`)
	for i, c := range []struct {
		act  func()
		want string
	}{
		{func() { f.call("shell", `{}`) }, "not reached, refused, not reached, not reached"},
		{func() { f.call("ship", `{"to":1}`) }, "refused, not reached, not reached, not reached"},
		{func() { f.call("send", `{}`) }, "passed, held, not reached, not reached"},
		{func() { f.call("ship", `{}`) }, "passed, passed, let through, not shown"},
		{func() { f.call("ship", `{}`) }, "passed, refused, not reached, not reached"},
		{func() { f.ship("Oslo", valid) }, "passed, passed, ran, passed"},
		{func() { f.call("ship", `{"to":"Oslo"}`) }, "passed, passed, not run again, replayed"},
		{func() { f.ship("Bern", `{"result":{}}`) }, "passed, passed, ran, withheld"},
		{func() { f.ship("Rome", `{"error":"timeout"}`) }, "passed, passed, unknown, none"},
		{func() { f.ship("Riga", `{"error":"not_run"}`) }, "passed, passed, did not run, not reached"},
	} {
		c.act()
		var newest []string
		for _, match := range step.FindAllStringSubmatch(f.send("GET /history", "", "Cookie", cookie).is(http.StatusOK).Body.String(), 4) {
			newest = append(newest, match[1])
		}
		if got := strings.Join(newest, ", "); got != c.want {
			t.Errorf("case %d: %q, want %q", i, got, c.want)
		}
	}
}

func TestAnApproverSeesOnlyTheirToolsDecisions(t *testing.T) {
	f := newFixture(t)
	send := f.call("send", `{}`).ID
	pay := f.call("pay", `{}`).ID
	ann := f.signIn(f.jwt("ann", "finance"))
	f.send("GET /decisions", "", "Cookie", ann).is(http.StatusOK, pay).lacks(send)
	f.send("GET /history/"+send, "", "Cookie", ann).lacks("<bdi>send<")
	f.send("GET /overview", "", "Cookie", ann).is(http.StatusOK, "<bdi>pay<").lacks("<bdi>send<")
	f.send("GET /decisions", "", "Cookie", f.signIn(adminToken)).is(http.StatusOK, pay, send)
}

func TestTheHistorysPagesKeepTheirFilter(t *testing.T) {
	f := newFixture(t)
	cookie := f.signIn(adminToken)
	const calls = 120
	for i := range calls {
		f.call("shell", `{}`)
		f.call("ship", fmt.Sprintf(`{"to":%d}`, i))
	}
	rows := 0
	more := regexp.MustCompile(`id="more" href="(.*?)"`)
	for link := []string{"", "/history?tool=shell&caller=&verdict=&shadow="}; link != nil; {
		page := f.send("GET "+html.UnescapeString(link[1]), "", "Cookie", cookie).is(http.StatusOK).Body.String()
		rows += strings.Count(page, `<li id="row-`)
		link = more.FindStringSubmatch(page)
	}
	if rows != calls {
		t.Errorf("%d rows", rows)
	}
	f.send("GET /history?since=tuesday", "", "Cookie", cookie).is(http.StatusBadRequest, `value="tuesday"`)
}

func TestAGapIsShown(t *testing.T) {
	item := `{"time":"2026-03-01T10:00:00Z","stage":"gap","gap":{"from":"2026-03-01T09:00:00Z","to":"2026-03-01T10:00:00Z","lost":1200}}`
	entries, err := newEntries([]history.Row{{Time: time.Now(), Item: []byte(item)}}, math.MaxInt)
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	if err := templates.ExecuteTemplate(&page, "rows", view{History: &excerpt{Entries: entries}}); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(page.String(), "1,200, from 2026-03-01 09:00:00Z to 2026-03-01 10:00:00Z") {
		t.Error(page.String())
	}
}

func TestOneRefusalAmongManyCallsIsDrawn(t *testing.T) {
	stack := bands(history.Counts{Calls: 1e6, Refused: 1}, 1e6)
	if len(stack) != 2 || stack[0].Tone != "bad" || stack[0].Height < 1 {
		t.Errorf("%+v", stack)
	}
}

func TestASettledCardLinksToItsStoryOnlyFromElsewhere(t *testing.T) {
	f := newFixture(t)
	cookie := f.signIn(adminToken)
	id := f.ship("Oslo", `{"result":{"parcel":1}}`)
	const dropped = "Its arguments were dropped"
	f.send("GET /effects/"+id, "", "Cookie", cookie).is(http.StatusOK, dropped, "Read its story")
	f.send("GET /history/"+id, "", "Cookie", cookie).is(http.StatusOK, dropped).lacks("Read its story")
}
