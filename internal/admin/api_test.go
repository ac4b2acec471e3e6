package admin

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy/decision"
)

func TestTheAPIAnswersApprovals(t *testing.T) {
	f := newFixture(t)
	f.api(adminToken, "GET /api/approvals", "").is(http.StatusOK, `{"items":[]}`)
	const arguments = `{"n":12345678901234567890123,"to":"<a>"}`
	yes := f.call("send", arguments).ApprovalID
	no := f.call("send", `{}`).ApprovalID
	f.api(adminToken, "GET /api/approvals/"+yes, "").is(http.StatusOK, "12345678901234567890123", `"pending"`)
	f.api(adminToken, "POST /api/approvals/"+yes+"/approve", "").is(http.StatusOK, `"approved"`)
	f.api(adminToken, "POST /api/approvals/"+no+"/deny", "\ufeff{\"reason\": \"too late\"}\r\n").is(http.StatusOK, "too late")
	f.api(adminToken, "POST /api/approvals/"+no+"/approve", "").is(http.StatusConflict, `"error"`)
	if first, second := f.call("send", arguments), f.call("send", `{}`); !first.Allowed() || second.Code != decision.ApprovalDenied {
		t.Errorf("the approved call got %s, and the denied one %s", first.Verdict, second.Code)
	}
}

func TestTheAPIResolvesEffects(t *testing.T) {
	f := newFixture(t)
	went := f.ship("Oslo", `{"error":"timeout"}`)
	lost := f.ship("Bern", `{"error":"timeout"}`)
	f.api(adminToken, "GET /api/effects?state=unknown", "").is(http.StatusOK, went, lost)
	f.api(adminToken, "POST /api/effects/"+went+"/resolve", `{"effect":"committed","result":{"parcel":9007199254740993}}`).is(http.StatusOK)
	f.api(adminToken, "POST /api/effects/"+lost+"/resolve", `{"effect":"impossible","result":null}`).is(http.StatusOK)
	f.api(adminToken, "GET /api/effects/"+lost, "").is(http.StatusOK, `"impossible"`)
	if replay, retry := f.call("ship", `{"to":"Oslo"}`), f.call("ship", `{"to":"Bern"}`); string(replay.Result) != `{"parcel":9007199254740993}` || !retry.Allowed() {
		t.Errorf("replayed %s; the retry got %s", replay.Result, retry.Verdict)
	}
}

func TestPagesHoldEachItemOnce(t *testing.T) {
	f := newFixture(t)
	unseen := map[string]bool{}
	for i := range 7 {
		unseen[f.call("send", fmt.Sprintf(`{"n":%d}`, i)).ApprovalID] = true
	}
	for cursor, more := "", true; more; more = cursor != "" {
		page := decoded[decision.Page[decision.Approval]](f.api(adminToken, "GET /api/approvals?limit=3&cursor="+url.QueryEscape(cursor), ""))
		for _, item := range page.Items {
			if !unseen[item.ID] || len(page.Items) > 3 {
				t.Errorf("%s came again, or in a page of %d", item.ID, len(page.Items))
			}
			delete(unseen, item.ID)
		}
		cursor = page.Next
	}
	if len(unseen) > 0 {
		t.Errorf("never listed: %v", unseen)
	}
}

func TestABadRequestChangesNothing(t *testing.T) {
	f := newFixture(t)
	approval := "/api/approvals/" + f.call("send", `{}`).ApprovalID
	effect := "/api/effects/" + f.ship("Oslo", `{"error":"timeout"}`)
	approve := "POST " + approval + "/approve"
	resolve := "POST " + effect + "/resolve"
	for _, c := range []struct {
		line, body string
		status     int
	}{
		{approve, `{"reasn":"x"}`, 400},
		{approve, `{"reason":"a","reason":"b"}`, 400},
		{approve, `{} {}`, 400},
		{approve, strings.Repeat(" ", maxAnswerBody+1), 413},
		{resolve, ``, 400},
		{resolve, `{"effect":"unknown"}`, 400},
		{resolve, `{"Effect":"impossible"}`, 400},
		{resolve, `{"effect":"committed"}` + strings.Repeat(" ", maxResolveBody), 413},
		{"GET " + approval + "/approve", ``, 404},
		{"GET /api/approvals/none", ``, 404},
		{"GET /api/approvals?limit=0", ``, 400},
		{"GET /api/effects?state=lost", ``, 400},
	} {
		if got := f.api(adminToken, c.line, c.body); got.Code != c.status || decoded[Failure](got).Error == "" {
			t.Errorf("%s %.40q: %d %s, want %d", c.line, c.body, got.Code, got.Body, c.status)
		}
	}
	f.api(adminToken, "GET "+approval, "").is(http.StatusOK, `"pending"`)
	f.api(adminToken, "GET "+effect, "").is(http.StatusOK, `"unknown"`)
}

func TestWhoMayAnswer(t *testing.T) {
	f := newFixture(t)
	id := f.call("pay", `{}`).ApprovalID
	approve := "POST /api/approvals/" + id + "/approve"
	f.send(approve, "").is(http.StatusUnauthorized)
	f.send(approve, "", "Cookie", f.signIn(adminToken)).is(http.StatusUnauthorized)
	f.api(adminToken+"x", approve, "").is(http.StatusUnauthorized)
	f.api(newFixture(t).jwt("ann", "finance"), approve, "").is(http.StatusUnauthorized)
	f.api(f.jwt("ann", "toolgate:approve"), approve, "").is(http.StatusForbidden)
	f.api(f.jwt("ann", "toolgate:approve"), "GET /api/approvals", "").is(http.StatusOK).lacks(id)
	f.api(f.jwt("agent", "finance"), approve, "").is(http.StatusForbidden)
	f.api(f.jwt("ann", "finance"), approve, "").is(http.StatusOK, `"answered_by":"ann"`)
}
