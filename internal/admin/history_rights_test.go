package admin

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

// rightsPack always has finance as an approver of something, so that it can sign in.
func rightsPack(entries string) string {
	return `identity: {jwt: {issuer: "https://id.example.org", audience: office, jwks: keys.json}}
policy:
  approval: {tools: {mail: {}, audit: {approvers: finance}, ` + entries + `}}
`
}

func TestALongNameKeepsItsApprovers(t *testing.T) {
	f := fixtureOf(t, rightsPack(`"*_prod": {approvers: finance}`), "")
	name := strings.Repeat("a", 300) + "_prod"
	id := f.call(name, `{"to":"the landlord"}`).ApprovalID
	f.api(adminToken, "POST /api/approvals/"+id+"/approve", `{"reason":"rent"}`).is(http.StatusOK)
	f.engine.Report(t.Context(), f.call(name, `{"to":"the landlord"}`).ID, fromAgent(`{"result":{}}`))
	f.api(f.jwt("bob", "toolgate:approve"), "GET /api/history", "").is(http.StatusOK, `{"items":[]}`)
	f.api(f.jwt("fay", "finance"), "GET /api/history", "").is(http.StatusOK, "the landlord", "rent")
}

func TestAnEntryThatIsGoneOpensNothing(t *testing.T) {
	const pay = `pay: {approvers: finance}`
	for _, c := range []struct{ before, after, reader, other string }{
		{pay, ``, "finance", "toolgate:approve"},
		{pay, `pay_out: {approvers: finance}`, "finance", "toolgate:approve"},
		{pay, `"p*": {approvers: finance}`, "finance", "toolgate:approve"},
		{pay + `, "p*": {}`, `"p*": {}`, "finance toolgate:approve", "toolgate:approve"},
		{pay, `pay: {approvers: treasury}`, "treasury", "finance"},
	} {
		t.Run(c.after, func(t *testing.T) {
			store := filepath.Join(t.TempDir(), "toolgate.db")
			old := fixtureOf(t, rightsPack(c.before), store)
			id := old.call("pay", `{"to":"the landlord"}`).ApprovalID
			f := fixtureOf(t, rightsPack(c.after), store)
			for _, route := range []string{"approvals", "approvals/" + id, "history", "history/" + id} {
				f.api(f.jwt("bob", c.other), "GET /api/"+route, "").lacks("landlord")
				f.api(f.jwt("fay", c.reader), "GET /api/"+route, "").is(http.StatusOK, "landlord")
				f.api(adminToken, "GET /api/"+route, "").is(http.StatusOK, "landlord")
			}
			f.api(f.jwt("bob", c.other), "POST /api/approvals/"+id+"/approve", "").is(http.StatusForbidden)
		})
	}
}

func TestAnApprovedEffectStaysWithItsApprovers(t *testing.T) {
	const keyed = "  idempotency: {tools: {pay: {key: to}}}\n"
	store := filepath.Join(t.TempDir(), "toolgate.db")
	old := fixtureOf(t, rightsPack(`pay: {approvers: finance}`)+keyed, store)
	approvalID := old.call("pay", `{"to":"the landlord"}`).ApprovalID
	old.api(adminToken, "POST /api/approvals/"+approvalID+"/approve", "").is(http.StatusOK)
	id := old.call("pay", `{"to":"the landlord"}`).ID

	f := fixtureOf(t, rightsPack("")+keyed, store)
	if _, err := f.deskOf("bob", "toolgate:approve").Attempt(t.Context(), id); err == nil {
		t.Error("a default approver reads the effect")
	}
	_, err := f.deskOf("fay", "finance").Attempt(t.Context(), id)
	f.check(err)
}
