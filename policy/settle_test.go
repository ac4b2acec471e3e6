package policy_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"toolgate.example/toolgate/policy"
	"toolgate.example/toolgate/policy/decision"
)

var eachStatefulPolicy = []string{
	"policy: {tool-budget: {budgets: {send: {max_calls: 1, per: 1h}}}}",
	"policy: {approval: {tools: {send: {}}}}",
	"policy: {idempotency: {tools: {send: {key: key}}}}",
}

func TestTheKeyAnswersThenTheBudgetThenTheApproval(t *testing.T) {
	const reversed = "policies: {chain: [approval, idempotency, tool-budget, result-validation, tool-access]}\n"
	everyWay(t, reversed+strings.Replace(guarded(""), "send: {}", "send: {expires: 48h}", 1), func(t *testing.T, a agent) {
		a.call(`{"key":"k1","urgent":true}`, "condition_failed impossible")
		if asked := a.pending(); len(asked) > 0 {
			t.Errorf("a blocked call asked for %+v", asked)
		}
		a.approve(a.call(numberedCall(1), waitsForPerson).ApprovalID)
		a.succeed(a.approvedCall(hello), validResult)
		a.replayed(hello)
		a.call(numberedCall(2), overBudget)
		a.call(numberedCall(1), overBudget)
		a.sleep(24 * time.Hour)
		a.call(numberedCall(1), "allow") // it kept its approval, and took no key
	})
}

func TestACallThatDidNotRunHasStillSpent(t *testing.T) {
	a := agentFor(t, overREST, guarded(""))
	a.turnAway(a.approvedCall(hello))
	a.call(hello, overBudget)
	a.sleep(24 * time.Hour)
	a.call(hello, waitsForPerson)
}

func TestACancelledCheckSpendsNothing(t *testing.T) {
	// The engine reads the clock, and the store does too, inside its transaction.
	for _, path := range []string{"", filepath.Join(t.TempDir(), "state.db")} {
		var onClock atomic.Pointer[func()]
		a := agentWith(t, policy.Options{Store: path, Now: func() time.Time {
			if hook := onClock.Load(); hook != nil {
				(*hook)()
			}
			return time.Now()
		}}, guarded(""))
		for round := range 20 {
			a := a.as(numberedCall(round))
			a.approve(a.call(hello, waitsForPerson).ApprovalID)
			ctx, cancel := context.WithCancel(t.Context())
			var reads atomic.Int32
			onClock.Store(new(func() {
				if n := int(reads.Add(1)); round < 2 && n == round+1 {
					cancel()
				} else if n == 2 {
					time.AfterFunc(time.Duration(round*round)*5*time.Microsecond, cancel) // perhaps during the write
				}
			}))
			d := a.engine.Check(ctx, a.request(hello))
			onClock.Store(nil)
			if round < 2 && d.Allowed() {
				t.Fatal("a cancelled check was allowed")
			}
			for giveUp := time.Now().Add(20 * time.Second); !d.Allowed(); time.Sleep(time.Millisecond) {
				d = a.engine.Check(t.Context(), a.request(hello))
				if !d.Allowed() && (d.Code != decision.InFlight || time.Now().After(giveUp)) {
					t.Fatalf("round %d: the next try got %s", round, gist(d))
				}
			}
			cancel()
		}
	}
}

func TestShadowSpendsNoState(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.db")
	a := agentWith(t, policy.Options{Store: path}, "pack: {mode: shadow}\n"+guarded(""))
	for range 2 {
		d := a.call(hello, "approval_required shadow")
		a.saw(a.succeed(d, validResult), "allow committed")
		if d.ShadowVerdict != decision.Pending || d.ApprovalID != "" || a.forbidsRetries(d) {
			t.Errorf("got %+v", d)
		}
	}
	if _, err := os.Stat(path); err == nil || len(a.pending()) > 0 {
		t.Error("state was kept")
	}
}

func TestAShadowEntryOnlyReports(t *testing.T) {
	everyWay(t, `policy:
  tool-budget: {budgets: {"send*": {max_calls: 1, per: 1h, mode: shadow}, send: {max_calls: 3, per: 1h}}}
  idempotency: {tools: {send: {key: key, mode: shadow}}}`, func(_ *testing.T, a agent) {
		a.succeed(a.call(hello, "allow"), validResult)
		a.call(hello, "budget_exceeded shadow")
		a.call(`{}`, "missing_idempotency_key shadow")
		a.call(hello, overBudget)
	})
}

func TestACallThatKeepsStateIsNotBatched(t *testing.T) {
	for _, pack := range eachStatefulPolicy {
		a := agentFor(t, overMCP, pack)
		send := mcpCall("send", hello)
		read := strings.Replace(mcpCall("read", "{}"), `"id":1`, `"id":2`, 1)
		for batch, want := range map[string]string{send: "unsupported_body impossible", read + "," + send: "unsupported_body impossible", read: "allow"} {
			request := a.request("")
			request.Body = []byte("[" + batch + "]")
			a.check(request, want)
		}
		if d := a.engine.Check(t.Context(), a.request(hello)); d.Verdict == decision.Block {
			t.Errorf("%s: alone it got %s", pack, gist(d))
		}
	}
}

func TestStateNeedsACaller(t *testing.T) {
	for _, pack := range eachStatefulPolicy {
		a := agentFor(t, overMCP, pack).as("")
		a.call(hello, "unauthenticated impossible")
		a.calling("read").call(hello, "allow")
	}
	everyWay(t, "identity: {anonymous_state: true}\n"+guarded(""), func(_ *testing.T, a agent) {
		nobody := a.as("")
		nobody.succeed(nobody.approvedCall(hello), validResult)
		nobody.replayed(hello)
		a.as("anonymous").call(hello, waitsForPerson)
	})
}

func TestLoadErrorsOfThePoliciesThatKeepState(t *testing.T) {
	budget := func(entry string) string { return "policy: {tool-budget: {budgets: {send: {" + entry + "}}}}" }
	keyed := func(entry string) string { return "policy: {idempotency: {tools: {send: {" + entry + "}}}}" }
	cases := map[string]string{
		budget("per: 1h"):                               "max_calls",
		budget("max_calls: 1"):                          "per",
		budget("max_calls: -1, per: 1h"):                "max_calls",
		budget("max_calls: 1, per: 0s"):                 "above zero",
		budget("max_calls: 1, per: 100000h"):            "ten years",
		budget("max_calls: 1, per: often"):              "duration",
		keyed(""):                                       "say for how long with keep",
		keyed("key: ''"):                                "pack.yaml:1:",
		keyed("key: 'a.#(b==1)'"):                       "plain keys",
		keyed("key: k, deadline: 0s"):                   "above zero",
		keyed("key: k, keep: -1h"):                      "pack.yaml:1:",
		keyed("key: k, not_run_when: 'args.x'"):         "args",
		keyed("key: k, not_run_when: 'status + 1'"):     "true or false",
		keyed("key: k, upstream_idempotnet: true"):      `did you mean "upstream_idempotent"`,
		approvalWith("when: 'sender == 1'"):             "sender",
		approvalWith("expires: 0s"):                     "above zero",
		approvalWith("wait: -1s"):                       "pack.yaml:3:",
		approvalWith("") + "    webhook: {}":            "endpoint",
		approvalWith("") + "    webhook: {endpoint: x}": "https://",

		approvalWith("") + "    webhook: {endpoint: 'https://h.test', secret_key_ref: {env: UNSET_HOOK_KEY}}": "UNSET_HOOK_KEY is not set",
	}
	for _, name := range []string{"tool-budget", "approval", "idempotency"} {
		cases[guarded("")+"exceptions: [{policy: "+name+", tools: [send]}]"] = "state"
	}
	expectProblems(t, cases)
}
