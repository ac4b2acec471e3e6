package model_test

import (
	"cmp"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

const (
	budget    = 4
	statePack = `
pack: {name: run%d}
policy:
  tool-budget: {budgets: {pay: {max_calls: %d, per: 1h}}}
  approval: {tools: {pay: {when: args.amount > 2}}}
  idempotency: {tools: {pay: {key: key}}}`
)

type payment struct {
	key    string
	amount int
}

type attempt struct {
	amount int
	repeat string // what its key gets
}

// An account is the model of one caller's state.
type account struct {
	attempts  map[string]attempt // by key
	approvals map[int]string     // by amount: the code that a call gets, or "approved"
	spent     int
}

func (a *account) pay(p payment) string {
	if p.key == "" {
		return "missing_idempotency_key"
	}
	if earlier, known := a.attempts[p.key]; known {
		return either(earlier.amount == p.amount, earlier.repeat, "key_reused")
	}
	for _, earlier := range a.attempts {
		if earlier.amount == p.amount && earlier.repeat != "replay" {
			return earlier.repeat
		}
	}
	if a.spent == budget {
		return "budget_exceeded"
	}
	if p.amount > 2 && a.approvals[p.amount] != "approved" {
		a.approvals[p.amount] = cmp.Or(a.approvals[p.amount], "approval_required")
		return a.approvals[p.amount]
	}
	delete(a.approvals, p.amount)
	a.attempts[p.key] = attempt{p.amount, "in_flight"}
	a.spent++
	return "allow"
}

func TestSequencesOfCallsFollowTheModel(t *testing.T) {
	defer slog.SetLogLoggerLevel(slog.SetLogLoggerLevel(slog.LevelWarn)) // each answer is logged
	g := newGate(t)
	reached := map[string]int{}
	for seed := range *packs {
		must(t, g.Reload(g.compile(fmt.Sprintf(statePack, seed, budget))))
		d := seeded(seed)
		accounts := map[string]*account{}
		history := ""
		for _, who := range []string{"ann", "bob"} {
			accounts[who] = &account{attempts: map[string]attempt{}, approvals: map[int]string{}}
		}
		for range 50 {
			who := pick(d, "ann", "bob")
			p := payment{pick(d, "", "a", "b", "c", "d", "e", "f"), 1 + d.IntN(4)}
			a := accounts[who]
			body := d.respell(object{"name": "pay", "arguments": object{"key": only(p.key != "", p.key), "amount": p.amount}})
			sent := policy.Request{Via: policy.ViaDispatch, Caller: &policy.Caller{ID: who}, Body: []byte(body)}
			got := g.Check(t.Context(), sent)
			want := a.pay(p)
			history += fmt.Sprintln(who, p, want)
			reached[want]++
			if cmp.Or(string(got.Code), string(got.Verdict)) != want {
				t.Fatalf("seed %d:\n%sgot %+v", seed, history, got)
			}
			var err error
			switch luck := d.IntN(5); {
			case want == "approval_required" && luck < 3:
				a.approvals[p.amount] = "approved"
				_, err = g.AsOperator().Approve(t.Context(), got.ApprovalID, "")
			case want == "approval_required" && luck == 3:
				a.approvals[p.amount] = "approval_denied"
				_, err = g.AsOperator().Deny(t.Context(), got.ApprovalID, "")
			case want == "allow" && luck < 2:
				a.attempts[p.key] = attempt{p.amount, "replay"}
				sent.Body = []byte(`{"result":1}`)
				g.Report(t.Context(), got.ID, sent)
			case want == "allow" && luck == 2:
				a.attempts[p.key] = attempt{p.amount, "effect_unknown"}
				sent.Body = []byte(`{"error":"timeout"}`)
				g.Report(t.Context(), got.ID, sent)
			case want == "allow" && luck == 3:
				delete(a.attempts, p.key)
				sent.Body = []byte(`{"error":"not_run"}`)
				g.Report(t.Context(), got.ID, sent)
			}
			must(t, err)
		}
	}
	wantReached(t, reached, strings.Fields(`allow replay missing_idempotency_key key_reused in_flight effect_unknown
		budget_exceeded approval_required approval_denied`))
}
