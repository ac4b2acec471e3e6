package policy_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/testutil/identitytest"
	"toolgate.example/toolgate/policy"
	"toolgate.example/toolgate/policy/decision"
)

func expectRefusal(t *testing.T, err error, status int) {
	t.Helper()
	if refusal, ok := errors.AsType[*decision.Refusal](err); !ok || refusal.Status != status {
		t.Errorf("got %v, want a refusal with %d", err, status)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestAPersonResolvesAnUnknownEffect(t *testing.T) {
	everyWay(t, keyedWith(""), func(t *testing.T, a agent) {
		first := a.call(hello, "allow")
		expectRefusal(t, errorOf(a.desk().Resolve(t.Context(), first.ID, decision.Impossible, nil)), 409)
		a.timeOut(first)
		page, err := a.desk().Attempts(t.Context(), "", "", 0)
		if err != nil || len(page.Items) != 1 || page.Items[0].ID != first.ID || string(page.Items[0].Arguments) != hello || page.Items[0].Cause == "" {
			t.Fatalf("got %+v, %v", page, err)
		}
		a.resolve(first, decision.Impossible, "")

		second := a.call(hello, "allow")
		a.sleep(time.Minute)
		a.resolve(second, decision.Committed, `{"sent":"by hand"}`)
		a.says(a.replayed(hello), `{"sent":"by hand"}`)
		expectRefusal(t, errorOf(a.desk().Resolve(t.Context(), second.ID, decision.Impossible, nil)), 409)

		third := a.call(helloAnew, "allow")
		a.timeOut(third)
		a.resolve(third, decision.Committed, "")
		if a.way != overDispatch {
			a.says(a.replayed(helloAnew), "was not stored")
		}
		a.succeed(third, validResult)
		a.says(a.replayed(helloAnew), validResult)
	})
}

func TestALateSuccessOverrulesAPerson(t *testing.T) {
	everyWay(t, keyedWith(""), func(_ *testing.T, a agent) {
		first := a.call(hello, "allow")
		a.sleep(time.Minute)
		a.resolve(first, decision.Impossible, "")
		a.saw(a.succeed(first, validResult), "allow committed")
		a.replayed(hello)

		// Even if the key has been let through again, to no effect.
		first = a.call(helloAnew, "allow")
		a.sleep(time.Minute)
		a.resolve(first, decision.Impossible, "")
		second := a.call(helloAnew, "allow")
		a.succeed(first, validResult)
		a.turnAway(second)
		a.replayed(helloAnew)
	})
}

func TestTheDeskRefusesBadInput(t *testing.T) {
	a := agentFor(t, overMCP, guarded(""))
	ctx := t.Context()
	call := a.approvedCall(hello)
	desk := a.desk()
	a.timeOut(call)
	for _, result := range []string{`{"other":1}`, `{"sent":`, `{"sent":1,"sent":2}`, `{"sent":"` + strings.Repeat("x", 1<<20) + `"}`} {
		expectRefusal(t, errorOf(desk.Resolve(ctx, call.ID, decision.Committed, []byte(result))), 400)
	}
	expectRefusal(t, errorOf(desk.Resolve(ctx, call.ID, decision.Impossible, []byte(validResult))), 400)
	expectRefusal(t, errorOf(desk.Resolve(ctx, call.ID, decision.Unknown, nil)), 400)
	expectRefusal(t, errorOf(desk.Resolve(ctx, "none", decision.Committed, nil)), 404)
	expectRefusal(t, errorOf(desk.Approve(ctx, "none", "")), 404)
	expectRefusal(t, errorOf(desk.Deny(ctx, call.ApprovalID, strings.Repeat("x", 1001))), 400)
	expectRefusal(t, errorOf(desk.Approvals(ctx, decision.StateUnknown, "", 0)), 400)
	expectRefusal(t, errorOf(desk.Attempts(ctx, decision.StatePending, "", 0)), 400)
	a.call(hello, effectUnknown)
}

func TestAnApprovalCanBeWithdrawnUntilItIsSpent(t *testing.T) {
	a := agentFor(t, overMCP, approvalWith(""))
	ctx := t.Context()
	spent := a.approvedCall(hello).ApprovalID
	expectRefusal(t, errorOf(a.desk().Approve(ctx, spent, "")), 409)
	expectRefusal(t, errorOf(a.desk().Deny(ctx, spent, "")), 409)

	id := a.call(hello, waitsForPerson).ApprovalID
	a.approve(id)
	if _, err := a.desk().Deny(ctx, id, ""); err != nil {
		t.Fatal(err)
	}
	expectRefusal(t, errorOf(a.desk().Approve(ctx, id, "")), 409)
	a.call(hello, "approval_denied impossible")
}

func TestWhoMayAnswer(t *testing.T) {
	const pack = `identity: {jwt: {issuer: "https://id.test", audience: tools, jwks: keys.json}}
policy:
  approval: {tools: {send: {}, pay: {approvers: finance}}}
  idempotency: {tools: {send: {key: key}}}`
	var actions []decision.Action
	issuer := identitytest.New(t)
	ctx := t.Context()
	a := agentWith(t, policy.Options{Observe: func(seen policy.Observation) {
		if seen.Action != nil {
			actions = append(actions, *seen.Action)
		}
	}}, pack, "keys.json", issuer.JWKS(), "other.yaml", "match: {hosts: [other.test]}\n"+approvalWith(""))
	signIn := func(audience, subject, scope string) (*policy.Desk, error) {
		return a.engine.AsBearer(ctx, issuer.Sign(map[string]any{
			"iss": "https://id.test", "aud": audience, "sub": subject, "scope": scope, "exp": time.Now().Add(time.Hour).Unix(),
		}))
	}
	expectRefusal(t, errorOf(signIn("other", "bob", "toolgate:approve")), 401)
	expectRefusal(t, errorOf(signIn("tools", "bob", "read")), 403)
	ann, annErr := signIn("tools", "ann", "toolgate:approve finance")
	bob, bobErr := signIn("tools", "bob", "toolgate:approve")
	if err := errors.Join(annErr, bobErr); err != nil {
		t.Fatal(err)
	}

	elsewhere := a
	elsewhere.host = "other.test"
	for _, notBobs := range []agent{elsewhere, a.calling("pay")} {
		id := notBobs.call(hello, waitsForPerson).ApprovalID
		expectRefusal(t, errorOf(bob.Approval(ctx, id)), 403)
		expectRefusal(t, errorOf(bob.Approve(ctx, id, "")), 403)
	}
	id := a.call(hello, waitsForPerson).ApprovalID
	if page, _ := bob.Approvals(ctx, "", "", 0); len(page.Items) != 1 || page.Items[0].ID != id {
		t.Errorf("bob sees %+v", page)
	}
	expectRefusal(t, errorOf(ann.Approve(ctx, id, "")), 403)
	a.call(hello, waitsForPerson)
	if answered, err := bob.Approve(ctx, id, ""); err != nil || answered.AnsweredBy != "bob" {
		t.Fatalf("got %+v, %v", answered, err)
	}
	call := a.call(hello, "allow")
	a.timeOut(call)
	expectRefusal(t, errorOf(ann.Resolve(ctx, call.ID, decision.Impossible, nil)), 403)
	if _, err := bob.Resolve(ctx, call.ID, decision.Committed, nil); err != nil {
		t.Fatal(err)
	}
	if want := []decision.Action{{Name: "approve", Actor: "bob"}, {Name: "resolve", Actor: "bob"}}; !slices.Equal(actions, want) {
		t.Errorf("the log has %v", actions)
	}
}

func TestApprovalsComeInPagesOldestFirst(t *testing.T) {
	a := agentFor(t, overMCP, approvalWith(""))
	var want, got []string
	for n := range 7 {
		want = append(want, a.call(numberedCall(n), waitsForPerson).ApprovalID)
		a.sleep(time.Second)
	}
	for cursor, more := "", true; more; more = cursor != "" {
		page, err := a.desk().Approvals(t.Context(), "", cursor, 3)
		if err != nil || len(page.Items) > 3 {
			t.Fatalf("got %+v, %v", page, err)
		}
		for _, item := range page.Items {
			got = append(got, item.ID)
		}
		cursor = page.Next
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
