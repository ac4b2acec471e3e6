package admin

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func TestArgumentsAreShownExactly(t *testing.T) {
	f := newFixture(t)
	cookie := f.signIn(adminToken)
	for arguments, want := range map[string]string{
		`{"a":123456789012345678901234567890}`: `"number"><bdi>123456789012345678901234567890<`,
		`{"a":"true"}`:                         `"string"><bdi>true<`,
		`{"a":true}`:                           `"literal"><bdi>true<`,
		`{"a":[[],{}]}`:                        `<bdi>[ ]</bdi></span></li><li><span class="literal"><bdi>{ }<`,
		`{"a ":null}`:                          `"quoted"><bdi>a </bdi>`,
		`{"<b>":"</bdi><i>"}`:                  `&lt;b&gt;</bdi></dt><dd><span class="string"><bdi>&lt;/bdi&gt;&lt;i&gt;<`,
		`{"a":"Zürich\n東京"}`:                   "Zürich\n東京",
		`{"a\u200b":1}`:                        `>U&#43;200B</mark>`,
		`{"a":"\u202etxt"}`:                    `>U&#43;202E</mark>txt`,
	} {
		f.send("GET /approvals/"+f.call("send", arguments).ApprovalID, "", "Cookie", cookie).is(http.StatusOK, want)
	}
}

func TestWhatIsInvisible(t *testing.T) {
	for _, c := range "\x00\x1b\r\u0085\u00a0\u00ad\u034f\u061c\u115f\u200d\u2028\u2066\u2800\u3164\ufe0f\ufeff\U000e0041\U000e0100" {
		if !Invisible(c) {
			t.Errorf("%U passes for visible", c)
		}
	}
	if strings.ContainsFunc("a ~é\u0301東שم🙂", Invisible) {
		t.Error("ordinary text is marked")
	}
}

func TestALargeCallIsAnsweredOnlyWhereItIsShownWhole(t *testing.T) {
	f := newFixture(t)
	text := strings.Repeat("x", maxListed-len(`{"a":""}`))
	f.call("send", `{"a":"`+text+`"}`)
	f.send("GET /approvals", "", "Cookie", f.signIn(adminToken)).is(http.StatusOK, text, "/approve")
	for _, size := range []int{maxListed, 10 * maxListed, maxTree} {
		f := newFixture(t)
		cookie := f.signIn(adminToken)
		text := strings.Repeat("x", size) + "the end"
		id := f.call("send", `{"a":"`+text+`"}`).ApprovalID
		f.send("GET /approvals", "", "Cookie", cookie).is(http.StatusOK, "Read all").lacks("/approve")
		f.send("GET /approvals/"+id, "", "Cookie", cookie).is(http.StatusOK, text, "/approve")
	}
}

func TestTheConsoleLeadsToEveryApproval(t *testing.T) {
	f := newFixture(t)
	for i := range cardsPerPage + 1 {
		f.call("send", fmt.Sprintf(`{"n":%d}`, i))
	}
	cookie := f.signIn(adminToken)
	cards := 0
	more := regexp.MustCompile(`id="more" href="(.*?)"`)
	for link := []string{"", "/approvals"}; link != nil; {
		page := f.send("GET "+html.UnescapeString(link[1]), "", "Cookie", cookie).is(http.StatusOK).Body.String()
		cards += strings.Count(page, "<article")
		link = more.FindStringSubmatch(page)
	}
	if cards != cardsPerPage+1 {
		t.Errorf("%d cards", cards)
	}
}

func TestARefusedFormKeepsWhatWasTyped(t *testing.T) {
	f := newFixture(t)
	resolve := "POST /effects/" + f.ship("Oslo", `{"error":"timeout"}`) + "/resolve"
	cookie := f.signIn(adminToken)
	f.send(resolve, "effect=committed&result={parcel", "Cookie", cookie).is(http.StatusBadRequest, "not valid JSON", "{parcel</textarea>")
	f.send(resolve, "effect=committed&result=[7]", "Cookie", cookie).is(http.StatusBadRequest, "schema", "[7]</textarea>")
	f.send(resolve, "effect=committed&result={&reason=Seen", "Cookie", cookie).is(http.StatusBadRequest, ">{</textarea>", ">Seen</textarea>")
	settled := f.send(resolve, "effect=impossible&result=&reason=Not+in+the+books", "Cookie", cookie).is(http.StatusSeeOther)
	f.send("GET "+settled.Header().Get("Location"), "", "Cookie", cookie).is(http.StatusOK, "Not in the books", "arguments were dropped")
	f.send(resolve, "effect=committed", "Cookie", cookie).is(http.StatusConflict, "did not happen")
}

func TestAnErrorsAddressCanBeLoadedAgain(t *testing.T) {
	f := newFixture(t)
	cookie := f.signIn(adminToken)
	for path, want := range map[string]string{
		"/approvals/a/approve":  "/approvals/a",
		"/approvals/a/deny":     "/approvals/a",
		"/approvals/a/withdraw": "/approvals/a",
		"/effects/e/resolve":    "/effects/e",
	} {
		if got := f.send("GET "+path, "", "Cookie", cookie).is(http.StatusSeeOther).Header().Get("Location"); got != want {
			t.Errorf("%s leads to %s", path, got)
		}
	}
	f.send("GET /nowhere", "", "Cookie", cookie).is(http.StatusNotFound, "choose a section")
	f.send("GET /approvals/gone", "", "Cookie", cookie).is(http.StatusNotFound, `href="/history/gone"`)
	f.send("POST /approvals/gone/deny", "reason=my+words", "Cookie", cookie).is(http.StatusNotFound, "my words</textarea>")
}

func TestSeveralAnswersHaveAnOutcomeEach(t *testing.T) {
	f := newFixture(t)
	cookie := f.signIn(adminToken)
	waiting := f.call("send", `{"n":1}`).ApprovalID
	approved := f.call("send", `{"n":2}`).ApprovalID
	f.api(f.jwt("ann", "toolgate:approve"), "POST /api/approvals/"+approved+"/approve", "").is(http.StatusOK)

	f.send("POST /approvals", "action=deny", "Cookie", cookie).is(http.StatusBadRequest, "Tick the calls", waiting)
	f.send("POST /approvals", "action=withdraw&id="+approved, "Cookie", cookie).is(http.StatusBadRequest)
	f.send("POST /approvals", "action=deny&reason=no&id="+waiting+"&id="+approved+"&id=gone", "Cookie", cookie).
		is(http.StatusConflict, "Denied 1 of 3 selected", "Denied by <bdi>admin-token", "<bdi>ann</bdi> approved this call")
	f.api(adminToken, "GET /api/approvals/"+approved, "").is(http.StatusOK, `"state":"approved"`)
}

func TestOnlyAWholeCallOfAnotherCanBeTicked(t *testing.T) {
	f := newFixture(t)
	f.call("send", `{"a":"`+strings.Repeat("x", maxListed)+`"}`)
	f.send("GET /approvals", "", "Cookie", f.signIn(adminToken)).is(http.StatusOK).lacks(`class="tick"`)
	f.call("send", `{}`)
	f.send("GET /approvals", "", "Cookie", f.signIn(adminToken)).is(http.StatusOK, `class="tick"`)
	f.send("GET /approvals", "", "Cookie", f.signIn(f.jwt("agent", "toolgate:approve"))).is(http.StatusOK, "your own").lacks(`class="tick"`)
}
