package policy_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/policy"
	"toolgate.example/toolgate/policy/decision"
)

const waitsForPerson = "approval_required impossible"

func approvalWith(settings string) string {
	return "policy:\n  approval:\n    tools: {\"send*\": {" + settings + "}}\n"
}

func TestAnApprovalAdmitsOneCall(t *testing.T) {
	everyWay(t, approvalWith(""), func(t *testing.T, a agent) {
		asked := a.call(hello, waitsForPerson)
		a.says(asked.Reply.Body, "repeat the identical call")
		if details := asked.Details; asked.Verdict != decision.Pending || !*details.ApprovalRequired || *details.ApprovalPresent {
			t.Errorf("got %+v", asked)
		}
		if again := a.call(`{ "text":"hello", "key":"k1" }`, waitsForPerson); again.ApprovalID != asked.ApprovalID {
			t.Error("a repeat has an approval of its own")
		}
		a.approve(asked.ApprovalID)
		if passed := a.call(hello, "allow"); passed.ApprovalID != asked.ApprovalID || !*passed.Details.ApprovalPresent || !a.forbidsRetries(passed) {
			t.Errorf("got %+v", passed)
		}
		if next := a.call(hello, waitsForPerson); next.ApprovalID == asked.ApprovalID {
			t.Error("a spent approval is pending again")
		}
	})
}

func TestAnApprovalIsForTheExactCall(t *testing.T) {
	pack := approvalWith("ignore: [note]") + "  idempotency: {tools: {send: {key: key, ignore: [trace]}}}"
	everyWay(t, pack, func(_ *testing.T, a agent) {
		a.approve(a.call(hello, waitsForPerson).ApprovalID)
		a.call(goodbye, waitsForPerson)
		a.call(`{"key":"k1","text":"hello","cc":null}`, waitsForPerson)
		a.as("bob").call(hello, waitsForPerson)
		a.calling("send_other").call(hello, waitsForPerson)
		if a.way != overDispatch {
			elsewhere := a
			elsewhere.host = "b.test"
			elsewhere.call(hello, waitsForPerson)
		}
		a.call(`{"key":"k2","text":"hello","note":"again","trace":2}`, "allow")
	})
}

func TestAnApprovalTellsLoneSurrogatesApart(t *testing.T) {
	a := agentFor(t, overMCP, approvalWith(""))
	a.approve(a.call(`{"text":"\ufffd"}`, waitsForPerson).ApprovalID)
	a.approvedCall(`{"text":"\ud800"}`)
	a.approve(a.call(`{"text":"\ud83d\ude00 \\ud800"}`, waitsForPerson).ApprovalID)
	a.call(`{ "text": "😀 \\ud800" }`, "allow")
}

func TestAnApprovalExpiresFromTheRequestAndFromTheAnswer(t *testing.T) {
	a := agentFor(t, overMCP, approvalWith("expires: 10m"))
	old := a.call(hello, waitsForPerson).ApprovalID
	a.sleep(9 * time.Minute)
	a.call(hello, waitsForPerson) // which does not prolong it
	a.sleep(time.Minute)
	_, err := a.desk().Approve(t.Context(), old, "")
	expectRefusal(t, err, 404)

	for pause, want := range map[time.Duration]string{10*time.Minute - time.Second: "allow", 10 * time.Minute: waitsForPerson} {
		id := a.as(want).call(hello, waitsForPerson).ApprovalID
		a.sleep(9 * time.Minute)
		a.approve(id)
		a.sleep(pause)
		a.as(want).call(hello, want)
	}
}

func TestADenialStandsUntilItExpires(t *testing.T) {
	everyWay(t, guarded(""), func(t *testing.T, a agent) {
		id := a.call(hello, waitsForPerson).ApprovalID
		a.sleep(14 * time.Minute)
		if _, err := a.desk().Deny(t.Context(), id, "wrong list"); err != nil {
			t.Fatal(err)
		}
		a.sleep(14 * time.Minute)
		a.says(a.call(hello, "approval_denied impossible").Findings[0].Message, "wrong list")
		a.call(helloAnew, "approval_denied impossible")
		a.sleep(time.Minute)
		a.approvedCall(hello)
	})
}

func TestWhenDecidesWhoMustAsk(t *testing.T) {
	a := agentFor(t, overMCP, approvalWith(`when: 'args.amount > 100 && caller.id != "boss"'`))
	if d := a.call(`{"amount":100}`, "allow"); *d.Details.ApprovalRequired || d.ApprovalID != "" {
		t.Errorf("got %+v", d)
	}
	a.as("").call(`{"amount":1}`, "allow") // it keeps no state
	a.as("boss").call(`{"amount":101}`, "allow")
	a.call(`{"amount":101}`, waitsForPerson)
	a.call(`{}`, "condition_failed impossible")
	a.call(`{"amount":"101"}`, "condition_failed impossible")
}

func TestWaitHoldsTheCheckForTheAnswer(t *testing.T) {
	for want, answer := range map[string]func(*policy.Desk, context.Context, string, string) (decision.Approval, error){
		"allow": (*policy.Desk).Approve, "approval_denied impossible": (*policy.Desk).Deny,
	} {
		a := agentFor(t, overMCP, approvalWith("wait: 1m"))
		decided := make(chan policy.Decision, 1)
		go func() { decided <- a.engine.Check(t.Context(), a.request(hello)) }()
		for len(a.pending()) == 0 && len(decided) == 0 {
			time.Sleep(time.Millisecond)
		}
		if _, err := answer(a.desk(), t.Context(), a.pending()[0].ID, ""); err != nil {
			t.Fatal(err)
		}
		a.saw(<-decided, want)
	}
}

func TestAWaitEnds(t *testing.T) {
	agentFor(t, overMCP, approvalWith("wait: 150ms")).call(hello, waitsForPerson)
	agentWith(t, policy.Options{Offline: true}, approvalWith("wait: 1h")).call(hello, waitsForPerson)

	a := agentFor(t, overMCP, approvalWith("wait: 1h"))
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	a.approve(a.saw(a.engine.Check(ctx, a.request(hello)), waitsForPerson).ApprovalID)
	a.call(hello, "allow")
}

func TestPendingApprovalsAreBounded(t *testing.T) {
	a := agentFor(t, overMCP, approvalWith(""))
	first := a.call(hello, waitsForPerson)
	for n := range 99 {
		a.call(numberedCall(n), waitsForPerson)
	}
	a.call(numberedCall(99), overBudget)
	a.call(hello, waitsForPerson)
	a.as("bob").call(hello, waitsForPerson)
	a.calling("send_other").call(hello, waitsForPerson)
	a.approve(first.ApprovalID)
	a.call(numberedCall(99), waitsForPerson)
	a.call(numberedCall(100), overBudget)
	a.sleep(15 * time.Minute)
	a.call(numberedCall(100), waitsForPerson)
	a.call(`{"text":"`+strings.Repeat("x", 1<<20)+`"}`, "too_large impossible")
}
