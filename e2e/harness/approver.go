package harness

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"
)

// ApproverToken is the admin token that an [Approver] sends.
const ApproverToken = "a-token-that-is-long-enough-for-an-approver"

// An Approver answers approvals through the admin API at an address.
type Approver struct{ Client }

// WithAdmin adds an admin listener, for [Toolgate.Approver].
func (s Serve) WithAdmin() Serve {
	s.Flags = append(s.Flags, "--admin", "127.0.0.1:0")
	s.Env = append(s.Env, "TOOLGATE_ADMIN_TOKEN="+ApproverToken)
	return s
}

// Approver needs [Serve.WithAdmin].
func (g *Toolgate) Approver() Approver { return Approver{Client{g.Address("admin")}} }

// Approval is one as the admin API lists it.
type Approval struct {
	ID, Message string
	Arguments   json.RawMessage
}

func (a Approver) call(t testing.TB, method, path, body string) string {
	t.Helper()
	header := http.Header{"Authorization": {"Bearer " + ApproverToken}, "Content-Type": {"application/json"}}
	response := a.Send(t, Request{Method: method, Path: "/api/approvals" + path, Header: header, Body: body})
	if response.Status != http.StatusOK {
		t.Fatalf("the admin API answered %d: %s", response.Status, response.Body)
	}
	return response.Body
}

// List returns the approvals in a state.
func (a Approver) List(t testing.TB, state string) []Approval {
	t.Helper()
	var page struct{ Items []Approval }
	must(t, json.Unmarshal([]byte(a.call(t, http.MethodGet, "?state="+state, "")), &page))
	return page.Items
}

// AwaitPending returns the oldest pending approval, once there is one. An agent can take long to start.
func (a Approver) AwaitPending(t testing.TB) Approval {
	t.Helper()
	for end := time.Now().Add(2 * time.Minute); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		if pending := a.List(t, "pending"); len(pending) > 0 {
			return pending[0]
		}
	}
	t.Fatal("no approval was asked for")
	return Approval{}
}

// Answer takes "approve" or "deny".
func (a Approver) Answer(t testing.TB, approval Approval, action string) {
	t.Helper()
	a.call(t, http.MethodPost, "/"+approval.ID+"/"+action, "{}")
}
