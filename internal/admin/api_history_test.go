package admin

import (
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/approvals"
	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/policy/decision"
)

func (f fixture) deskOf(subject, scope string) *approvals.Desk {
	f.Helper()
	desk, err := f.engine.Approvals().AsBearer(f.Context(), f.jwt(subject, scope))
	f.check(err)
	return desk
}

func (f fixture) historyOf(token, query string) decision.Page[decision.Observation] {
	f.Helper()
	return decoded[decision.Page[decision.Observation]](f.api(token, "GET /api/history?"+query, "").is(http.StatusOK))
}

func TestTheHistoryIsFilteredAndPaged(t *testing.T) {
	f := newFixture(t)
	f.call("send", "{}")
	f.call("drop", "{}")
	last := f.ship("Oslo", `{"result":{"parcel":1}}`)
	today := time.Now().UTC().Format(time.DateOnly)
	for query, want := range map[string]int{
		"": 4, "caller=agent": 4, "caller=other": 0, "tool=ship": 2, "verdict=block": 1, "verdict=pending&tool=ship": 0,
		"code=undeclared_tool": 1, "pack=office": 4, "pack=office@1": 4, "pack=other": 0, "tool=&since=": 4, "shadow=true": 0,
		"since=1h": 4, "since=7d&until=1h": 0, "until=" + today: 4, "until=2020-01-01": 0, "since=2020-01-01T00:00:00+02:00": 4,
	} {
		if got := f.historyOf(adminToken, query).Items; len(got) != want {
			t.Errorf("%q gives %d items, want %d", query, len(got), want)
		}
	}
	first := f.historyOf(adminToken, "limit=3")
	second := f.historyOf(adminToken, "limit=3&cursor="+url.QueryEscape(first.Next))
	if first.Items[0].ID != last || len(second.Items) != 1 || second.Items[0].Verdict != decision.Pending || second.Next != "" {
		t.Errorf("the pages are %+v and %+v", first, second)
	}
	f.api(adminToken, "GET /api/history?caller=other", "").is(http.StatusOK, `{"items":[]}`)
	f.api(adminToken, "GET /api/history/"+last, "").is(http.StatusOK, `"effect":"committed"`).lacks("Oslo")
	f.api(adminToken, "GET /api/history/none", "").is(http.StatusNotFound)
	f.api("", "GET /api/history", "").is(http.StatusUnauthorized)
}

func TestAWrongParameterOfTheHistoryIsRefused(t *testing.T) {
	f := newFixture(t)
	for _, query := range []string{
		"history?colour=red", "history?code=undeclared", "history?verdict=deny", "history?since=tuesday", "history?since=-1h", "history?until=999999d",
		"history?since=1h&until=2h", "history?limit=0", "history?limit=1001", "history?cursor=x", "history?tool=a&tool=b",
		"history?tool=%zz", "history?shadow=perhaps", "history/x?tool=a", "overview?tool=a", "overview?since=1990-01-01",
	} {
		f.api(adminToken, "GET /api/"+query, "").is(http.StatusBadRequest, `"error"`)
	}
}

func TestAnApproverSeesOnlyTheHistoryOfTheirTools(t *testing.T) {
	f := newFixture(t)
	sent := f.call("send", `{"to":"sales"}`)
	paid := f.call("pay", `{"to":"the landlord"}`)
	f.api(adminToken, "POST /api/approvals/"+paid.ApprovalID+"/deny", `{"reason":"the landlord is paid"}`).is(http.StatusOK)
	bob := f.jwt("bob", "toolgate:approve")
	f.api(bob, "GET /api/history", "").is(http.StatusOK, sent.ID, "sales").lacks("landlord")
	f.api(bob, "GET /api/history/"+sent.ApprovalID, "").is(http.StatusOK, "sales")
	for _, id := range []string{paid.ID, paid.ApprovalID} {
		f.api(bob, "GET /api/history/"+id, "").is(http.StatusNotFound)
		f.api(f.jwt("fay", "finance"), "GET /api/history/"+id, "").is(http.StatusOK, "the landlord is paid")
		if found, err := f.deskOf("bob", "toolgate:approve").Find(t.Context(), id); err != nil || found.Approval != nil {
			t.Errorf("bob finds %+v, %v", found, err)
		}
	}
	for token, want := range map[string]int64{bob: 1, adminToken: 2} {
		overview := decoded[history.Overview](f.api(token, "GET /api/overview", "").is(http.StatusOK))
		if overview.Total.Pending != want || int64(len(overview.Tools)) != want {
			t.Errorf("got %+v and %+v, want %d of each", overview.Total, overview.Tools, want)
		}
	}
}

func TestTheRowsOfAnApprovalAreForThoseWhoMayReadIt(t *testing.T) {
	// The entry names pay's approvers, but asks only about large sums.
	asking := strings.Replace(testPack, "{approvers: finance}", "{approvers: finance, when: 'args.sum > 100'}", 1) +
		"  tool-security: {action: ask, rules: [{pattern: offshore}]}\n"
	f := fixtureOf(t, asking, filepath.Join(t.TempDir(), "toolgate.db"))
	for arguments, readers := range map[string]string{
		`{"sum":1,"to":"offshore"}`:   "bob both",
		`{"sum":500,"to":"inland"}`:   "fay both",
		`{"sum":500,"to":"offshore"}`: "both",
	} {
		id := f.call("pay", arguments).ApprovalID
		f.api(adminToken, "POST /api/approvals/"+id+"/deny", `{"reason":"why-`+id+`"}`).is(http.StatusOK)
		f.call("pay", arguments)
		for name, scope := range map[string]string{"bob": "toolgate:approve", "fay": "finance", "both": "finance toolgate:approve"} {
			token := f.jwt(name, scope)
			approval := f.api(token, "GET /api/approvals/"+id, "")
			story := f.api(token, "GET /api/history/"+id, "")
			page := f.api(token, "GET /api/history?tool=pay", "").is(http.StatusOK)
			if strings.Contains(readers, name) {
				approval.is(http.StatusOK)
				story.is(http.StatusOK, arguments, "why-"+id)
				page.is(http.StatusOK, arguments, "why-"+id)
				continue
			}
			approval.is(http.StatusForbidden)
			story.is(http.StatusNotFound)
			page.lacks(arguments)
			page.lacks("why-" + id)
		}
	}
}

func TestAnAnswerNeverReplacesAnotherWithoutAWord(t *testing.T) {
	f := newFixture(t)
	ctx := t.Context()
	ann := f.deskOf("ann", "toolgate:approve")
	bob := f.deskOf("bob", "toolgate:approve")
	wantError := func(err error, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("got %v, want %q", err, part)
			}
		}
	}
	id := f.call("send", "{}").ApprovalID
	_, err := bob.Withdraw(ctx, id, "")
	wantError(err, "deny it instead")
	for range 2 {
		_, err = ann.Answer(ctx, id, decision.ActionApprove, "")
		f.check(err)
	}
	other := f.call("send", `{"n":2}`).ApprovalID
	outcomes, err := bob.AnswerAll(ctx, []string{id, f.call("pay", "{}").ApprovalID, other}, decision.ActionDeny, "no")
	f.check(err)
	wantError(outcomes[0].Err, "already approved by ann at 20", "withdraw the approval")
	wantError(outcomes[1].Err, "this tool's approvers")
	f.check(outcomes[2].Err)

	f.api(f.jwt("bob", "toolgate:approve"), "POST /api/approvals/"+id+"/withdraw", "").is(http.StatusOK, `"denied"`, `"answered_by":"bob"`, `"withdrawn_from":"ann"`)
	_, err = ann.Answer(ctx, id, decision.ActionApprove, "")
	wantError(err, "already withdrawn by bob", "may ask again after")
	if got := f.call("send", "{}"); got.Code != decision.ApprovalDenied {
		t.Errorf("the withdrawn call gets %+v", got)
	}
	if story, err := ann.Story(ctx, id); err != nil || len(story) != 4 {
		t.Errorf("the story has %d items, want a request, two actions and a refusal: %v", len(story), err)
	}
}

func TestTotalsAreTrueForAnApproverWhoSeesOnlySome(t *testing.T) {
	f := newFixture(t)
	const callers, each = 40, 60
	for n := range callers * each {
		for _, name := range []string{"send", "pay"} {
			request := fromAgent(fmt.Sprintf(`{"name":%q,"arguments":{"n":%d}}`, name, n))
			request.Caller.ID = fmt.Sprint("agent-", n%callers)
			f.engine.Check(t.Context(), request)
		}
	}
	bob := f.deskOf("bob", "toolgate:approve")
	filter := approvals.Filter{Caller: "agent-7", Limit: 25}
	list := func(total, offset, items int) approvals.Listing[decision.Approval] {
		t.Helper()
		got, err := bob.ListApprovals(t.Context(), filter)
		f.check(err)
		if got.Total != total || got.Offset != offset || len(got.Items) != items {
			t.Fatalf("%d items from %d of %d, want %d from %d of %d", len(got.Items), got.Offset, got.Total, items, offset, total)
		}
		return got
	}
	first := list(each, 0, 25)
	if first.All != callers*each || len(first.Callers) != callers || len(first.Tools) != 1 || first.Tools[0].Count != first.All {
		t.Errorf("%d in all, by tool %v", first.All, first.Tools)
	}
	filter.Cursor = first.Next
	filter.Cursor = list(each, 25, 25).Next
	last := list(each, 50, 10)
	if last.Previous != first.Next || last.Next != "" {
		t.Errorf("the last page leads to %q and %q", last.Previous, last.Next)
	}
	for _, item := range last.Items {
		_, err := bob.Approve(t.Context(), item.ID, "")
		f.check(err)
	}
	list(50, 25, 25) // the page that was answered gives way to the one before

	page := decoded[decision.Page[decision.Approval]](f.api(adminToken, "GET /api/approvals?caller=agent-7&tool=pay&pack=office", "").is(http.StatusOK))
	if len(page.Items) != each {
		t.Errorf("the API lists %d", len(page.Items))
	}
	f.api(adminToken, "GET /api/approvals?caller=agent-7&tool=send&cursor="+url.QueryEscape(filter.Cursor), "").is(http.StatusOK, `"items":[]`)
}
