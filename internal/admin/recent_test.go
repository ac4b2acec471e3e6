package admin

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/policy/decision"
)

func seesAll(_, _ string) bool { return true }

func TestStepsOfACall(t *testing.T) {
	f := newFixture(t)
	const valid = `{"result":{"parcel":1}}`
	for i, c := range []struct {
		act  func()
		want string
	}{
		{func() { f.call("shell", `{}`) }, "not reached, refused, not reached, not reached"},
		{func() { f.call("ship", `{"to":1}`) }, "refused, not reached, not reached, not reached"},
		{func() { f.call("send", `{}`) }, "passed, held, not reached, not reached"},
		{func() { f.call("ship", `{}`) }, "passed, passed, let through, not seen"},
		{func() { f.call("ship", `{}`) }, "passed, refused, not reached, not reached"},
		{func() { f.ship("Oslo", valid) }, "passed, passed, ran, passed"},
		{func() { f.call("ship", `{"to":"Oslo"}`) }, "passed, passed, not run again, replayed"},
		{func() { f.ship("Bern", `{"result":{}}`) }, "passed, passed, ran, withheld"},
		{func() { f.ship("Rome", `{"error":"timeout"}`) }, "passed, passed, unknown, none"},
		{func() { f.ship("Riga", `{"error":"not_run"}`) }, "passed, passed, did not run, not reached"},
	} {
		c.act()
		rows := f.config.Recent.rows(seesAll)
		s := rows[0].Steps
		if got := strings.Join([]string{s.Schema.Text, s.Policy.Text, s.Handler.Text, s.Result.Text}, ", "); got != c.want || len(rows) != i+1 {
			t.Errorf("case %d: %d rows, the newest %q, want %q", i, len(rows), got, c.want)
		}
	}
	if kept := fmt.Sprint(f.config.Recent.oldestFirst()); strings.Contains(kept, "Oslo") {
		t.Errorf("arguments are kept: %s", kept)
	}
}

func TestAnApproverSeesOnlyTheirToolsDecisions(t *testing.T) {
	f := newFixture(t)
	send := f.call("send", `{}`).ID
	pay := f.call("pay", `{}`).ID
	f.send("GET /decisions", "", "Cookie", f.signIn(f.jwt("ann", "finance"))).is(http.StatusOK, pay).lacks(send)
	f.send("GET /decisions", "", "Cookie", f.signIn(adminToken)).is(http.StatusOK, pay, send)
}

func offered(id string, tools ...string) *audit.Event {
	allowed := decision.Decision{ID: id, Verdict: decision.Allow, Details: decision.Details{RequestedTools: tools}}
	return &audit.Event{Observation: decision.Observation{Decision: allowed}}
}

func TestTheRingIsBounded(t *testing.T) {
	recent := new(Recent)
	for i := range 10*recentSize + 7 {
		recent.Record(offered(strconv.Itoa(i), strings.Repeat("a", 5000), "b", "c", "d", "e"))
		recent.Record(offered("no tools"))
	}
	rows := recent.rows(seesAll)
	newest := rows[0]
	oldest := rows[len(rows)-1]
	if len(rows) != recentSize || newest.ID != strconv.Itoa(10*recentSize+6) || oldest.ID != strconv.Itoa(9*recentSize+7) || len(newest.Tools()[0]) > 300 || newest.MoreTools() != 2 {
		t.Errorf("%d rows, from %v to %v", len(rows), oldest, newest)
	}
}

func BenchmarkRecord(b *testing.B) {
	recent := new(Recent)
	seen := offered("id", "send_briefing")
	b.ReportAllocs()
	for b.Loop() {
		recent.Record(seen)
	}
}
