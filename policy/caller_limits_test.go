package policy_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/policy/decision"
)

func (a agent) callingNumber(n int) agent { return a.calling(fmt.Sprint("send_", n)) }

// megabyteCall is just under the limit for one call's arguments.
func megabyteCall(n int) string {
	return fmt.Sprintf(`{"key":"n%d","text":"%[1]d%s"}`, n, strings.Repeat("x", 1<<20-1000))
}

// answerInTurn denies one approval, approves the next, and leaves the third pending.
func (a agent) answerInTurn(n int, id string) {
	switch n % 3 {
	case 0:
		_, err := a.desk().Deny(a.t.Context(), id, "")
		check(a.t, err)
	case 1:
		a.approve(id)
	}
}

func TestACallersApprovalsAreBoundedAcrossTools(t *testing.T) {
	silenceLog(t)
	for name, c := range map[string]struct {
		fit       int
		arguments func(int) string
	}{"count": {1000, numberedCall}, "bytes": {16, megabyteCall}} {
		t.Run(name, func(t *testing.T) {
			a := agentFor(t, overDispatch, approvalWith(""))
			ask := func(a agent, n int, want string) string {
				return a.callingNumber(n).call(c.arguments(n), want).ApprovalID
			}
			for n := range c.fit {
				a.answerInTurn(n, ask(a, n, waitsForPerson))
			}
			ask(a, c.fit, overBudget)
			ask(a, 2, waitsForPerson)
			ask(a.as("bob"), c.fit, waitsForPerson)
			ask(a, 1, "allow") // which makes room for one
			ask(a, c.fit, waitsForPerson)
			ask(a, c.fit+1, overBudget)
			a.sleep(15 * time.Minute)
			ask(a, c.fit+1, waitsForPerson)
		})
	}
}

func TestACallersUnknownEffectsAreBoundedAcrossTools(t *testing.T) {
	silenceLog(t)
	a := agentFor(t, overDispatch, keyedWith(""))
	first := a.call(hello, "allow")
	for n := range 1999 {
		a.callingNumber(n).call(hello, "allow")
	}
	a.sleep(time.Minute)
	a.calling("send_more").call(hello, overBudget)
	a.as("bob").call(hello, "allow")
	a.resolve(first, decision.Impossible, "")
	a.calling("send_more").call(hello, "allow")
}

func TestOpenAttemptsKeepBoundedArguments(t *testing.T) {
	a := agentFor(t, overDispatch, keyedWith(""))
	keepsArguments := func(a agent, n int) bool {
		attempt, err := a.desk().Attempt(t.Context(), a.callingNumber(n).call(megabyteCall(n), "allow").ID)
		check(t, err)
		return len(attempt.Arguments) > 0
	}
	first := a.call(megabyteCall(0), "allow")
	for n := 1; n < 20; n++ {
		if got := keepsArguments(a, n); got != (n < 16) {
			t.Fatalf("call %d keeps its arguments: %t", n, got)
		}
	}
	a.callingNumber(19).call(megabyteCall(19), inFlight)
	a.succeed(first, validResult)
	if !keepsArguments(a, 20) || !keepsArguments(a.as("bob"), 21) {
		t.Error("arguments are left out though there is room")
	}
}

func TestAPageIsBoundedByItsBytes(t *testing.T) {
	const calls = 12
	a := agentFor(t, overDispatch, `policy: {approval: {tools: {ask: {}}}, idempotency: {tools: {send: {key: key}}}}`)
	for n := range calls {
		a.calling("ask").call(megabyteCall(n), waitsForPerson)
		a.call(megabyteCall(n), "allow")
	}
	for name, read := range map[string]func(cursor string) (items int, next string){
		"approvals": func(cursor string) (int, string) {
			page, err := a.desk().Approvals(t.Context(), decision.StatePending, cursor, 1000)
			check(t, err)
			return len(page.Items), page.Next
		},
		"attempts": func(cursor string) (int, string) {
			page, err := a.desk().Attempts(t.Context(), decision.StateInFlight, cursor, 1000)
			check(t, err)
			return len(page.Items), page.Next
		},
	} {
		listed := 0
		for cursor := ""; listed == 0 || cursor != ""; {
			var items int
			items, cursor = read(cursor)
			if items == 0 || items > 5 {
				t.Fatalf("%s: a page has %d items of a megabyte", name, items)
			}
			listed += items
		}
		if listed != calls {
			t.Errorf("%s: %d are listed", name, listed)
		}
	}
}
