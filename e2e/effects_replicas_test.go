package e2e_test

import (
	"slices"
	"sync"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

const copies = 200

// A pair is two replicas on one store. Each has an Envoy, which sends its
// responses to the other.
type pair [2]shop

func openPair(t *testing.T, store string) (shops pair) {
	t.Helper()
	harness.Program(t, "envoy")
	serve := shopServe(t, "--store", store)
	till := newTill()
	upstream := harness.StartUpstream(t, till)
	replicas := [2]*harness.Toolgate{harness.StartToolgate(t, serve), harness.StartToolgate(t, serve)}
	for i, replica := range replicas {
		proxy := harness.StartEnvoy(t, replica.GRPC, upstream.Address, harness.ResponsesTo(t, replicas[1-i].GRPC))
		shops[i] = shop{&harness.Gate{Toolgate: replica, Proxy: proxy, Upstream: upstream}, till}
	}
	return shops
}

// rush sends copies of a call at once, half to each replica. It checks how many
// were allowed and ran, and that every other got one of the given answers.
func (shops pair) rush(p payment, runs int, others ...string) []harness.Response {
	p.t.Helper()
	responses := make([]harness.Response, copies)
	r := p.request("copy", "")
	start := make(chan struct{})
	var clients sync.WaitGroup
	for i := range responses {
		clients.Go(func() {
			<-start
			responses[i] = shops[i%2].Proxy.Send(p.t, r)
		})
	}
	close(start)
	clients.Wait()
	answers := map[string]int{}
	expected := true
	for _, response := range responses {
		answer := answerOf(response)
		answers[answer]++
		expected = expected && (answer == "allow" || slices.Contains(others, answer))
	}
	if got := p.till.runsOf(p.Order); got != runs || answers["allow"] != runs || !expected {
		p.t.Fatalf("want %d runs and otherwise %q; got %d runs and %v", runs, others, got, answers)
	}
	return responses
}

// Not parallel: 200 calls at once would slow the other tests down, and they these.
func TestEffectsOverTwoReplicas(t *testing.T) {
	t.Run("postgres", func(t *testing.T) { rushEveryRule(t, openPair(t, harness.Postgres(t))) })
	t.Run("valkey", func(t *testing.T) { rushEveryRule(t, openPair(t, harness.StartValkey(t))) })
}

func rushEveryRule(t *testing.T, shops pair) {
	t.Run("a key runs once", func(t *testing.T) {
		shops.rush(shops[0].payment(t, "mcp", "pay"), 1, "in_flight", "replay")
		for _, s := range shops {
			harness.WantMentions(t, s.payment(t, "mcp", "pay").repeat("replay", "committed", 1).Body, "run-1")
		}
	})
	// This tool has no key, so the approval alone holds the copies back.
	t.Run("an approval admits one", func(t *testing.T) {
		p := shops[0].payment(t, "mcp", "pay_approved")
		ids := map[string]bool{}
		for _, response := range shops.rush(p, 0, "approval_required") {
			ids[response.Header.Get("X-Toolgate-Approval-Id")] = true
		}
		if len(ids) != 1 {
			t.Fatalf("the copies asked for %d approvals", len(ids))
		}
		for id := range ids {
			askAdmin(t, shops[1].Toolgate, "approvals/"+id+"/approve", "{}")
		}
		shops.rush(p, 1, "approval_required")
	})
	t.Run("a budget of 10 admits 10", func(t *testing.T) {
		shops.rush(shops[0].payment(t, "rest", "pay_limited"), 10, "budget_exceeded")
	})
}
