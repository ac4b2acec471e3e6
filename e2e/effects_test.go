package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// An ending says how the first call ends, and what the same call gets after it.
type ending struct {
	fault, tool, only string // only names the one API that the case is for
	effect            string
	runs              int
	again             string
}

var endings = []ending{
	{tool: "pay", fault: "unreachable", effect: "impossible", runs: 0, again: "allow"},
	{tool: "pay", fault: "400", effect: "impossible", runs: 1, again: "allow"},
	{tool: "pay", fault: "429", effect: "impossible", runs: 1, again: "allow"},
	{tool: "pay_by_card", fault: "declined", effect: "impossible", runs: 1, again: "allow"},

	{tool: "pay", fault: "none", effect: "committed", runs: 1, again: "replay"},
	{tool: "pay", fault: "events", only: "mcp", effect: "committed", runs: 1, again: "replay"},
	{tool: "pay", fault: "malformed", effect: "committed", runs: 1, again: "invalid_result"},

	{tool: "pay", fault: "timeout", effect: "unknown", runs: 1, again: "effect_unknown"},
	{tool: "pay", fault: "reset", effect: "unknown", runs: 1, again: "effect_unknown"},
	{tool: "pay_soon", fault: "cut", effect: "unknown", runs: 1, again: "effect_unknown"},
	{tool: "pay", fault: "500", effect: "unknown", runs: 1, again: "effect_unknown"},
	{tool: "pay", fault: "503", effect: "unknown", runs: 1, again: "effect_unknown"},
	{tool: "pay", fault: "declined", effect: "unknown", runs: 1, again: "effect_unknown"},
	{tool: "pay_by_card", fault: "failed", effect: "unknown", runs: 1, again: "effect_unknown"},
	{tool: "pay", fault: "rpc-error", only: "mcp", effect: "unknown", runs: 1, again: "effect_unknown"},
	{tool: "pay", fault: "202", only: "mcp", effect: "unknown", runs: 1, again: "effect_unknown"},
	{tool: "pay_safely", fault: "reset", effect: "unknown", runs: 1, again: "allow"},
}

func (e ending) check(p payment) {
	t := p.t
	first := p.send(e.fault)
	// These headers leave before toolgate knows the end.
	early := e.fault == "events" || e.fault == "cut"
	if runs := p.till.runsOf(p.Order); runs != e.runs || (effectOf(first) != e.effect && !early) {
		t.Fatalf("want the effect %s and %d runs; got %d runs and %+v", e.effect, e.runs, runs, first)
	}
	if strings.Contains(first.Body, "perhaps") {
		t.Errorf("the malformed result reached the client: %s", first.Body)
	}
	if e.fault == "cut" {
		p.awaitEnd() // Envoy may drop the response unseen, and then the deadline decides.
	}
	switch e.again {
	case "allow":
		p.repeat("allow", "committed", e.runs+1)
		p.repeat("replay", "committed", e.runs+1)
	case "replay":
		replay := p.repeat("replay", "committed", 1)
		harness.WantMentions(t, replay.Body, `{"receipt":"run-1"}`)
		if p.api == "mcp" {
			harness.WantMentions(t, replay.Body, `"id":"again"`)
		}
		p.withKey(p.Key+"-new").repeat("allow", "committed", 2)
	default:
		p.repeat(e.again, e.effect, 1)
		p.withKey(p.Key+"-new").repeat(e.again, e.effect, 1)
	}
}

func TestEffectsThroughEnvoy(t *testing.T) {
	t.Parallel()
	harness.InEachMode(t, func(t *testing.T, edits ...harness.Edit) {
		s := openShop(t, edits...)
		for _, api := range []string{"mcp", "rest"} {
			run := func(name, tool string, story func(payment)) {
				t.Run(api+"/"+name, func(t *testing.T) { story(s.payment(t, api, tool)) })
			}
			for _, e := range endings {
				if e.only == "" || e.only == api {
					run(e.tool+" "+e.fault, e.tool, e.check)
				}
			}
			run("blocked", "pay", blockedCallLeavesItsKey)
			run("in flight", "pay", callInFlight)
			run("late result", "pay_soon", lateResult)
			run("resolved as committed", "pay", resolvedAsCommitted)
			run("resolved as impossible", "pay", resolvedAsImpossible)
			run("approved while it waits", "pay_awaited", approvedWhileItWaits)
		}
	})
}

func blockedCallLeavesItsKey(p payment) {
	p.withKey("").repeat("missing_idempotency_key", "impossible", 0)
	p.repeat("allow", "committed", 1)
	p.Order += "-other"
	p.repeat("key_reused", "committed", 0)
}

func callInFlight(p payment) {
	finish := p.hold()
	p.repeat("in_flight", "unknown", 1)
	p.withKey(p.Key+"-new").repeat("in_flight", "unknown", 1)
	finish()
	p.repeat("replay", "committed", 1)
}

func lateResult(p payment) {
	finish := p.hold()
	p.awaitEnd()
	p.repeat("effect_unknown", "unknown", 1)
	harness.WantMentions(p.t, finish().Body, "run-1")
	harness.WantMentions(p.t, p.repeat("replay", "committed", 1).Body, "run-1")
}

// resolve leaves an unknown effect, and settles it by the id that the client was given.
func (p payment) resolve(resolution string) {
	id := p.send("reset").Header.Get("X-Toolgate-Decision-Id")
	p.repeat("effect_unknown", "unknown", 1)
	harness.WantMentions(p.t, askAdmin(p.t, p.Toolgate, "effects?state=unknown", ""), `"id":"`+id+`"`)
	askAdmin(p.t, p.Toolgate, "effects/"+id+"/resolve", resolution)
}

func resolvedAsCommitted(p payment) {
	p.resolve(`{"effect":"committed","result":{"receipt":"found"}}`)
	harness.WantMentions(p.t, p.repeat("replay", "committed", 1).Body, `{"receipt":"found"}`)
}

func resolvedAsImpossible(p payment) {
	p.resolve(`{"effect":"impossible"}`)
	p.repeat("allow", "committed", 2)
}

func approvedWhileItWaits(p payment) {
	var pending struct{ Items []struct{ ID string } }
	answered := p.start("", "the approval", func() bool {
		decode(p.t, askAdmin(p.t, p.Toolgate, "approvals?state=pending", ""), &pending)
		return len(pending.Items) == 1
	})
	askAdmin(p.t, p.Toolgate, "approvals/"+pending.Items[0].ID+"/approve", "{}")
	if response := <-answered; answerOf(response) != "allow" || p.till.runsOf(p.Order) != 1 {
		p.t.Errorf("want one run, got %d and %+v", p.till.runsOf(p.Order), response)
	}
}

func TestEffectsWhenToolgateIsKilled(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	t.Run("and is down when the result comes", func(t *testing.T) {
		p := s.payment(t, "mcp", "pay_soon")
		finish := p.hold()
		s.Toolgate.Kill()
		if lost := finish(); lost.Status != http.StatusServiceUnavailable || strings.Contains(lost.Body, "run-1") {
			t.Errorf("want 503 and no result, got %+v", lost)
		}
		s.Toolgate.Restart()
		p.awaitEnd()
		p.repeat("effect_unknown", "unknown", 1)
	})
	t.Run("and is back when the result comes", func(t *testing.T) {
		p := s.payment(t, "rest", "pay_soon")
		finish := p.hold()
		s.Toolgate.Kill()
		s.Toolgate.Restart()
		p.awaitEnd()
		p.repeat("effect_unknown", "unknown", 1)
		harness.WantMentions(t, finish().Body, "run-1")
		p.repeat("replay", "committed", 1)
	})
}

func TestAClientCannotMakeEnvoyRetryAnEffect(t *testing.T) {
	t.Parallel()
	// Envoy obeys these headers only from a client that it takes for internal.
	s := openShop(t, harness.Before("use_remote_address", "internal_address_config: {cidr_ranges: [{address_prefix: 127.0.0.1, prefix_len: 32}]}"))
	for tool, want := range map[string]int{"quote": 3, "pay": 1, "pay_limited": 1} {
		t.Run(tool, func(t *testing.T) {
			p := s.payment(t, "rest", tool)
			r := p.request("", "503")
			r.Header.Set("X-Envoy-Retry-On", "5xx")
			r.Header.Set("X-Envoy-Max-Retries", "2")
			if response := s.Proxy.Send(t, r); s.till.runsOf(p.Order) != want {
				t.Errorf("want %d runs, got %d and %+v", want, s.till.runsOf(p.Order), response)
			}
		})
	}
}
