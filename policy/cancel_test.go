package policy_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/testutil/valkeytest"
	"toolgate.example/toolgate/policy"
)

const (
	waitingPack = `policy:
  approval: {tools: {send: {wait: 1m}}}
  tool-budget: {budgets: {send: {max_calls: 1, per: 24h}}}`
	wasCancelled = "call_cancelled impossible"
)

// inSession returns an MCP message of the agent's. With no body it ends the session.
func (a agent) inSession(session, body string) policy.Request {
	request := a.request("")
	request.Body = []byte(body)
	request.Header = http.Header{}
	if session != "" {
		request.Header.Set("Mcp-Session-Id", session)
	}
	if body == "" {
		request.Method = http.MethodDelete
	}
	return request
}

func (a agent) cancel(session, id string) {
	a.t.Helper()
	a.check(a.inSession(session, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":`+id+`}}`), "allow")
}

// startWait sends a call with the id 1, and returns once it has asked for its approval.
func (a agent) startWait(session string) (approvalID string, decided chan policy.Decision) {
	decided = make(chan policy.Decision, 1)
	go func() { decided <- a.engine.Check(a.t.Context(), a.inSession(session, mcpCall("send", hello))) }()
	for len(a.pending()) == 0 && len(decided) == 0 {
		time.Sleep(time.Millisecond)
	}
	return a.pending()[0].ID, decided
}

func TestACancelledWaitNeverRunsAndSpendsNothing(t *testing.T) {
	silenceLog(t)
	for name, c := range map[string]struct {
		session string
		giveUp  func(agent)
		want    string
	}{
		"a notification":       {"s1", func(a agent) { a.cancel("s1", "1") }, wasCancelled},
		"the end of a session": {"s1", func(a agent) { a.check(a.inSession("s1", ""), "allow") }, wasCancelled},
		"with no session":      {"", func(a agent) { a.cancel("", "1") }, waitsForPerson},
	} {
		t.Run(name, func(t *testing.T) {
			server := valkeytest.Start(t)
			a := agentWith(t, policy.Options{Store: server.URL}, waitingPack)
			otherReplica := agentWith(t, policy.Options{Store: server.URL}, waitingPack)
			id, decided := a.startWait(c.session)
			c.giveUp(otherReplica)
			otherReplica.approve(id)
			a.saw(<-decided, c.want)
			if again := a.check(a.inSession(c.session, mcpCall("send", hello)), "allow"); again.ApprovalID != id {
				t.Errorf("the repeat has the approval %q", again.ApprovalID)
			}
		})
	}
}

func TestACancellationIsOnlyForItsOwnCall(t *testing.T) {
	silenceLog(t)
	for _, session := range []string{"", "s1"} {
		a := agentFor(t, overMCP, waitingPack)
		a.cancel("", "1") // of an earlier client
		a.sleep(time.Second)
		id, decided := a.startWait(session)
		a.as("bob").cancel(session, "1")
		a.as("bob").check(a.as("bob").inSession("s1", ""), "allow")
		a.cancel(session, "2")
		a.cancel("s2", "1")
		a.check(a.inSession("s2", ""), "allow")
		otherServer := a
		otherServer.host = "b.test"
		otherServer.cancel("", "1")
		a.approve(id)
		a.saw(<-decided, "allow")
	}
}

func TestACancellationMayOvertakeItsCall(t *testing.T) {
	for session, want := range map[string]string{"s1": wasCancelled, "": waitsForPerson} {
		a := agentFor(t, overMCP, approvalWith("wait: 1h"))
		a.cancel(session, "1")
		a.check(a.inSession(session, mcpCall("send", hello)), want)
	}
}

func TestAFloodOfCancellationsHidesNone(t *testing.T) {
	silenceLog(t)
	a := agentFor(t, overMCP, waitingPack)
	id, decided := a.startWait("s1")
	a.cancel("s1", "1")
	for n := range 300 {
		a.cancel("s2", fmt.Sprint(n))
	}
	a.approve(id)
	if d := <-decided; d.Allowed() {
		t.Error("the call ran")
	}
}

func TestACancellationPassesWhileTheStoreIsDown(t *testing.T) {
	silenceLog(t)
	server := valkeytest.Start(t)
	a := agentWith(t, policy.Options{Store: server.URL}, waitingPack)
	_, decided := a.startWait("s1")
	server.Kill()
	a.cancel("s1", "1")
	a.saw(<-decided, waitsForPerson)
}
