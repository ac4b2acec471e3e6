package ledger

import (
	"testing"
	"time"

	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

func approveByBob(id string) *Act {
	anyone := func(*decision.Subject, tool.Askers) error { return nil }
	return &Act{ID: id, Action: decision.Action{Name: decision.ActionApprove, Actor: "bob"}, Guard: anyone}
}

func TestUndoLeavesACallWhereItWas(t *testing.T) {
	l := New(store.Memory(time.Now))
	ctx := t.Context()
	source := func(code decision.Code, _ string, _ ...any) decision.Finding { return decision.Finding{Code: code} }
	needs := tool.State{
		Keys:     []tool.Key{{Source: source, Value: "k", Deadline: time.Hour, Keep: time.Hour, UpstreamIdempotent: true}},
		Budgets:  []tool.Budget{{Calls: 1, Source: source, MaxCalls: 1, Per: time.Hour}},
		Approval: &tool.Approval{Source: source, Expires: time.Hour},
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// run gives a first try up, and lets a second end with an outcome.
	run := func(id string, continues bool, outcome *Outcome) {
		t.Helper()
		for _, try := range []string{"given up " + id, id} {
			claim := &Claim{ID: try, State: needs, Continues: continues}
			reserved, err := l.Reserve(ctx, claim, ctx.Err)
			must(err)
			if reserved.Verdict != decision.Allow {
				t.Fatalf("%s: got %+v", try, reserved)
			}
			if try != id {
				must(l.Undo(ctx, claim, &reserved))
			}
		}
		_, _, err := l.CloseCall(ctx, &Closing{ID: id, Outcome: outcome})
		must(err)
	}

	asked, err := l.Reserve(ctx, &Claim{ID: "ask", State: needs}, ctx.Err)
	must(err)
	_, _, err = l.Answer(ctx, approveByBob(asked.ApprovalID))
	must(err)
	run("first", false, &Outcome{})
	run("continuation", true, &Outcome{Effect: decision.Unknown})
	run("retry", false, &Outcome{Effect: decision.Committed})
}

func TestARepeatedUndoGivesBackNothingMore(t *testing.T) {
	source := func(code decision.Code, _ string, _ ...any) decision.Finding { return decision.Finding{Code: code} }
	for name, c := range map[string]struct {
		needs tool.State
		want  decision.Verdict
	}{
		"a budget":    {tool.State{Budgets: []tool.Budget{{Calls: 1, Source: source, MaxCalls: 1, Per: time.Hour}}}, decision.Block},
		"an approval": {tool.State{Approval: &tool.Approval{Source: source, Expires: time.Hour}}, decision.Pending},
	} {
		t.Run(name, func(t *testing.T) {
			l := New(store.Memory(time.Now))
			ctx := t.Context()
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			reserve := func(id string, want decision.Verdict) Reservation {
				t.Helper()
				reserved, err := l.Reserve(ctx, &Claim{ID: id, State: c.needs}, ctx.Err)
				must(err)
				if reserved.Verdict != want {
					t.Fatalf("%s: got %s, want %s", id, reserved.Verdict, want)
				}
				return reserved
			}
			if c.needs.Approval != nil {
				asked := reserve("ask", decision.Pending)
				_, _, err := l.Answer(ctx, approveByBob(asked.ApprovalID))
				must(err)
			}
			givenUp := reserve("given up", decision.Allow)
			must(l.Undo(ctx, &Claim{ID: "given up", State: c.needs}, &givenUp))
			reserve("run", decision.Allow)
			must(l.Undo(ctx, &Claim{ID: "given up", State: c.needs}, &givenUp))
			reserve("one too many", c.want)
		})
	}
}
