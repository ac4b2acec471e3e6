package policy_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/policy"
)

var blockModes = []string{"error", "explain", "tool_error"}

// waiting is a pack that asks about each DROP.
func waiting(mode, wait string) string {
	return "pack: {on_blocked_proposal: " + mode + "}\n" + atProposal(asksAboutDrop+"  approval: {wait: "+wait+"}\n")
}

// unstreamedTurn calls sql with each of some queries.
func unstreamedTurn(queries ...string) exchange {
	var calls []string
	for i, query := range queries {
		calls = append(calls, fmt.Sprintf(`{"id":"c%d","type":"function","function":{"name":"sql","arguments":"{\"q\":\"%s\"}"}}`, i, query))
	}
	return answered(offer("sql"), typeJSON, `{"choices":[{"index":0,"message":{"tool_calls":[`+strings.Join(calls, ",")+`]},"finish_reason":"tool_calls"}]}`)
}

// inBackground feeds the response in one chunk, and gives what is released.
func (x exchange) inBackground(ctx context.Context, engine *policy.Engine) <-chan string {
	response := engine.Resume(engine.Check(ctx, x.request).Ticket)
	response.Headers(ctx, policy.Head{Status: http.StatusOK, Header: x.header, HasBody: true})
	released := make(chan string, 1)
	go func() { released <- string(response.Feed(ctx, []byte(x.body), true).Body) }()
	return released
}

func awaitPending(t *testing.T, engine *policy.Engine, count int) {
	t.Helper()
	for range 2000 {
		if len(pendingApprovals(t, engine)) == count {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
	t.Fatalf("%d approvals were never pending together", count)
}

func TestNothingIsSpentForAClientThatLeavesWhileALaterCallWaits(t *testing.T) {
	const budget = "  tool-budget: {budgets: {sql: {max_calls: 2, per: 1h}}}\n"
	gemini := func(query string) string {
		return `{"candidates":[{"content":{"parts":[{"functionCall":{"name":"sql","args":{"q":"` + query + `"}}}]}}]}`
	}
	for name, turn := range map[string]exchange{
		"unstreamed": unstreamedTurn("DROP x", "DROP y"),
		"streamed":   proposing(`{"q":"DROP x"}`, `{"q":"DROP y"}`),
		"two events": answered(streamRequest, typeSSE, sse(gemini("DROP x"), gemini("DROP y"))),
	} {
		for _, mode := range blockModes {
			t.Run(name+" "+mode, func(t *testing.T) {
				engine := engineFor(t, waiting(mode, "20s")+budget)
				leaveOnceAsked := func(turn exchange) string {
					ctx, leave := context.WithCancel(t.Context())
					defer leave()
					released := turn.inBackground(ctx, engine)
					awaitPending(t, engine, 1)
					leave()
					return <-released
				}
				leaveOnceAsked(unstreamedTurn("DROP x"))
				approvePending(t, engine, 1)
				if released := leaveOnceAsked(turn); strings.Contains(released, "DROP x") {
					t.Errorf("the first call left: %s", released)
				}
				unstreamedTurn("DROP x", "SELECT").gets(t, engine, "allow")
			})
		}
	}
}

func TestTheCallsOfATurnAreAskedForTogether(t *testing.T) {
	for _, mode := range blockModes {
		t.Run(mode, func(t *testing.T) {
			engine := engineFor(t, waiting(mode, "1m"))
			turn := unstreamedTurn("DROP x", "SELECT", "DROP y", "DROP z")
			released := turn.inBackground(t.Context(), engine)
			awaitPending(t, engine, 3)
			approvePending(t, engine, 3)
			if got := <-released; got != turn.body {
				t.Errorf("got %s", got)
			}
			approvePending(t, engine, 0)
		})
	}
}

// Were each call to wait for itself, the turn would take 100 s.
func TestAResponseHasOneDeadlineForItsWaits(t *testing.T) {
	engine := engineFor(t, waiting("tool_error", "1s"))
	turn := unstreamedTurn(strings.Split(strings.Repeat("DROP,", 99)+"DROP", ",")...)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	if got := <-turn.inBackground(ctx, engine); strings.Count(got, `"toolgate_blocked"`) != 100 {
		t.Errorf("got %s", got)
	}
}

func TestAPendingAndADeniedCallGetStandIns(t *testing.T) {
	for _, turn := range []exchange{unstreamedTurn("DROP x"), proposing(`{"q":"DROP x"}`)} {
		engine := engineFor(t, waiting("tool_error", "1ms"))
		getsStandIn := func(code, reason string) string {
			got := turn.gets(t, engine, code)
			isTold := strings.Contains(got.body, code) && strings.Contains(got.body, reason)
			if got.status != http.StatusOK || !strings.Contains(got.body, "toolgate_blocked") || !isTold {
				t.Errorf("got %d %s", got.status, got.body)
			}
			return got.decision.ApprovalID
		}
		id := getsStandIn("approval_required", "It loses data")
		if _, err := engine.AsOperator().Deny(t.Context(), id, "not today"); err != nil {
			t.Fatal(err)
		}
		getsStandIn("approval_denied", "not today")
	}
}

func TestAnEntryThatLetsAProposalPassByDefaultWarnsOnce(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	for setting, want := range map[string]int{"": 1, ", proposals: false": 0, ", proposals: true": 0} {
		var log bytes.Buffer
		slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
		engine := engineFor(t, anonymousState+"policy:\n  tool-validation: {declared_tools: [sql]}\n"+
			"  tool-budget: {budgets: {sql: {max_calls: 9, per: 1h"+setting+"}}}")
		unstreamedTurn("a", "b").gets(t, engine, "allow")
		unstreamedTurn("c").gets(t, engine, "allow")
		if strings.Count(log.String(), "budget of sql") != want {
			t.Errorf("with %q, the log has: %s", setting, &log)
		}
	}
}
