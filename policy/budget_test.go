package policy_test

import (
	"math/rand/v2"
	"testing"
	"time"
)

const overBudget = "budget_exceeded impossible"

func TestABudgetCountsPerCallerAndTool(t *testing.T) {
	everyWay(t, `policy: {tool-budget: {budgets: {"send*": {max_calls: 2, per: 1h}}}}`, func(t *testing.T, a agent) {
		a.call(hello, "allow")
		a.sleep(20 * time.Minute)
		a.call(hello, "allow")
		a.host = "b.test"
		d := a.call(goodbye, overBudget)
		if headers := d.Reply.Header; headers.Get("Retry-After") != "2400" {
			t.Errorf("got %v", headers)
		}
		a.as("bob").call(hello, "allow")
		a.calling("send_other").call(hello, "allow")
		a.sleep(40*time.Minute - time.Second)
		a.call(hello, overBudget)
		a.sleep(time.Second)
		a.call(hello, "allow")
		a.call(hello, overBudget)
	})
}

func TestEveryBudgetOfAToolApplies(t *testing.T) {
	a := agentFor(t, overMCP, `policy: {tool-budget: {budgets: {
  send: {max_calls: 1, per: 1m}, "s*": {max_calls: 2, per: 1h}, "se*": {max_calls: 3, per: 1h}, never: {max_calls: 0, per: 1h}}}}`)
	for range 2 {
		a.call(hello, "allow")
		a.call(hello, overBudget) // which the hour does not count
		a.sleep(time.Minute)
	}
	a.call(hello, overBudget)
	a.calling("never").call(hello, overBudget)
}

func TestNoPeriodHoldsMoreThanItsBudget(t *testing.T) {
	const most = 5
	a := agentFor(t, overMCP, `policy: {tool-budget: {budgets: {send: {max_calls: 5, per: 1h}}}}`)
	random := rand.New(rand.NewPCG(1, 2))
	var now time.Duration
	var passed []time.Duration
	for range 2000 {
		pause := time.Duration(random.Int64N(1<<random.IntN(12))) * time.Second
		a.sleep(pause)
		now += pause
		d := a.engine.Check(t.Context(), a.request(hello))
		age := 24 * time.Hour
		if len(passed) >= most {
			age = now - passed[len(passed)-most]
		}
		if (d.Allowed() && age < time.Hour) || (!d.Allowed() && age >= time.Hour+time.Minute) {
			t.Fatalf("%s, with the fifth call back %s old", gist(d), age)
		}
		if d.Allowed() {
			passed = append(passed, now)
		}
	}
}
