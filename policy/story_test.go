package policy_test

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/policy"
	"toolgate.example/toolgate/policy/decision"
)

type storyItem struct {
	decision.Observation
	Arguments json.RawMessage `json:"arguments"`
	Reason    string          `json:"reason"`
}

// wantStory compares the story of an id with the stage and gist, or the action, of each item.
func wantStory(t *testing.T, engine *policy.Engine, id string, want ...string) []storyItem {
	t.Helper()
	rows, err := engine.AsOperator().Inner().Story(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	items := make([]storyItem, len(rows))
	got := make([]string, len(rows))
	for i, row := range rows {
		if err := json.Unmarshal(row.Item, &items[i]); err != nil {
			t.Fatal(err)
		}
		got[i] = string(items[i].Stage) + " " + gist(items[i].Decision)
		if action := items[i].Action; action != nil {
			got[i] = action.Name + " by " + action.Actor
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the story is %q, want %q", got, want)
	}
	return items
}

func (a agent) done(_ any, err error) {
	a.t.Helper()
	if err != nil {
		a.t.Fatal(err)
	}
}

// everyWayAndStore is everyWay in memory, and one way on a file.
func everyWayAndStore(t *testing.T, pack string, test func(t *testing.T, a agent)) {
	everyWay(t, pack, test)
	t.Run("file", func(t *testing.T) {
		test(t, agentWith(t, policy.Options{Store: filepath.Join(t.TempDir(), "store.db")}, pack))
	})
}

const (
	asked     = "call " + waitsForPerson
	longAfter = 48 * time.Hour
)

func TestTheStoryOfAnApprovedCallOutlastsItsApproval(t *testing.T) {
	everyWayAndStore(t, guarded(""), func(t *testing.T, a agent) {
		first := a.call(hello, waitsForPerson)
		again := a.call(hello, waitsForPerson)
		a.done(a.desk().Approve(t.Context(), first.ApprovalID, "checked\r\nwith sales"))
		call := a.call(hello, "allow")
		a.succeed(call, validResult)
		replay := a.call(hello, "replay committed")
		a.as("bob").call(hello, waitsForPerson)
		a.sleep(longAfter)
		expectRefusal(t, errorOf(a.desk().Approval(t.Context(), first.ApprovalID)), 404)

		for _, id := range []string{first.ApprovalID, first.ID, again.ID, call.ID, replay.ID} {
			items := wantStory(t, a.engine, id, asked, asked, "approve by admin-token", "call allow", "result allow committed", "call replay committed")
			a.says(items[0].Findings[0].Message, "waits for a person")
			if string(items[0].Arguments) != hello || string(items[2].Arguments) != hello || items[2].Reason != "checked\nwith sales" {
				t.Errorf("got %+v", items)
			}
		}
	})
}

func TestTheStoryOfADeniedAndOfAWithdrawnCall(t *testing.T) {
	everyWayAndStore(t, approvalWith(""), func(t *testing.T, a agent) {
		const denied = "approval_denied impossible"
		ctx := t.Context()
		no := a.call(hello, waitsForPerson).ApprovalID
		a.done(a.desk().Deny(ctx, no, "not today"))
		refused := a.call(hello, denied)
		back := a.call(goodbye, waitsForPerson).ApprovalID
		a.approve(back)
		a.done(a.desk().Withdraw(ctx, back, "wrong customer"))
		a.says(a.call(goodbye, denied).Findings[0].Message, `withdrawn the approval of this call to "send" (wrong customer)`)
		a.sleep(longAfter)

		items := wantStory(t, a.engine, refused.ID, asked, "deny by admin-token", "call "+denied)
		a.says(items[1].Reason+string(items[1].Arguments), "not today"+hello)
		items = wantStory(t, a.engine, back, asked, "approve by admin-token", "withdraw by admin-token", "call "+denied)
		a.says(items[2].Reason+string(items[2].Arguments), "wrong customer"+goodbye)
	})
}

func TestTheStoryOfAResolvedCallHasNoArguments(t *testing.T) {
	everyWayAndStore(t, keyedWith(""), func(t *testing.T, a agent) {
		call := a.call(hello, "allow")
		a.timeOut(call)
		repeat := a.call(hello, effectUnknown)
		found, err := a.desk().Inner().Find(t.Context(), repeat.ID)
		if err != nil || found.Attempt == nil || found.Attempt.ID != call.ID {
			t.Errorf("the repeat's id finds %+v, %v", found, err)
		}
		for range 2 {
			a.done(a.desk().Inner().ResolveIdempotent(t.Context(), call.ID, decision.Impossible, nil, "the outbox is empty"))
		}
		err = errorOf(a.desk().Resolve(t.Context(), call.ID, decision.Committed, nil))
		expectRefusal(t, err, 409)
		a.says(err.Error(), "already resolved by admin-token at 20")
		a.says(err.Error(), "its caller may run it again")
		a.sleep(longAfter)

		items := wantStory(t, a.engine, repeat.ID, "call allow", "result allow unknown", "call "+effectUnknown, "resolve by admin-token")
		a.says(string(items[3].Effect)+items[3].Reason, "impossiblethe outbox is empty")
		if slices.ContainsFunc(items, func(item storyItem) bool { return item.Arguments != nil }) {
			t.Errorf("nobody was asked about the arguments in %+v", items)
		}
	})
}

func TestAWaitingCallIsRecordedOnceAndAfterItsApproval(t *testing.T) {
	a := agentWith(t, policy.Options{Now: time.Now}, approvalWith("wait: 1m"))
	passed := make(chan policy.Decision)
	go func() { passed <- a.engine.Check(t.Context(), a.request(hello)) }()
	awaitPending(t, a.engine, 1)
	time.Sleep(350 * time.Millisecond) // for it to ask a few times more
	approvePending(t, a.engine, 1)
	wantStory(t, a.engine, (<-passed).ID, asked, "approve by admin-token", "call allow")
}

func TestTheStoryOfACallThatWasGivenBackSaysSo(t *testing.T) {
	engine := engineWith(t, policy.Options{}, "pack.yaml", waiting("error", "20s"))
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	released := unstreamedTurn("DROP x", "DROP y").inBackground(ctx, engine)
	awaitPending(t, engine, 2)
	first := pendingApprovals(t, engine)[0].ID
	if _, err := engine.AsOperator().Approve(ctx, first, ""); err != nil {
		t.Fatal(err)
	}
	for spent := false; !spent; time.Sleep(10 * time.Millisecond) {
		approval, err := engine.AsOperator().Approval(ctx, first)
		spent = err != nil || approval.State == decision.StateSpent
	}
	leave()
	<-released
	rows, err := engine.AsOperator().Inner().Story(t.Context(), first)
	rows = slices.DeleteFunc(rows, func(row history.Row) bool { return row.ApprovalID != first || row.IsBatched })
	if err != nil || len(rows) != 4 || rows[2].Verdict != decision.Allow || rows[3].Code != decision.CallCancelled {
		t.Fatalf("want a request, its answer, an allow and its undoing; got %d rows, %v", len(rows), err)
	}
}

// A lineLog keeps what the decision log would get.
type lineLog struct {
	mu    sync.Mutex
	lines []string
}

func (l *lineLog) observe(seen policy.Observation) {
	if event := (audit.Event{Observation: seen}); event.IsHistoric() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.lines = append(l.lines, string(audit.AppendLine(nil, &seen)))
	}
}

// wantSameHistory holds each item, less its arguments and reason, to its line. The ledger must have written all.
func (l *lineLog) wantSameHistory(t *testing.T, engine *policy.Engine) {
	t.Helper()
	page, err := engine.AsOperator().Inner().History(t.Context(), history.Filter{})
	if err != nil || len(page.Rows) != len(l.lines) {
		t.Fatalf("%d rows for %d lines: %v\n%s", len(page.Rows), len(l.lines), err, strings.Join(l.lines, "\n"))
	}
	slices.Reverse(page.Rows)
	for i, row := range page.Rows {
		rest, isSame := strings.CutPrefix(string(row.Item), strings.TrimSuffix(l.lines[i], "}"))
		hasOnlyExtras := rest == "}" || strings.HasPrefix(rest, `,"arguments":`) || strings.HasPrefix(rest, `,"reason":`)
		if !isSame || !hasOnlyExtras || row.IsBatched {
			t.Errorf("batched: %t\nitem: %s\nline: %s", row.IsBatched, row.Item, l.lines[i])
		}
	}
}

func TestAnItemIsItsLineInTheLog(t *testing.T) {
	const budgets = "  tool-budget: {budgets: {send: {max_calls: 3, per: 1h}}}\n"
	const shadowBudget = "  tool-budget: {mode: shadow, budgets: {send: {max_calls: 1, per: 1h}}}\n"
	for _, way := range []string{overMCP, overSSE, overREST, overDispatch} {
		for budget, wants := range map[string][2]string{
			budgets:      {"allow", overBudget},
			shadowBudget: {"budget_exceeded shadow", waitsForPerson},
		} {
			var log lineLog
			a := agentWith(t, policy.Options{Now: time.Now, Observe: log.observe}, keyedWith("")+"  approval: {tools: {send: {}}}\n"+budget)
			a.way = way
			approved := func(arguments, want string) policy.Decision {
				a.approve(a.call(arguments, waitsForPerson).ApprovalID)
				return a.call(arguments, want)
			}
			a.done(a.desk().Deny(t.Context(), a.call(numberedCall(0), waitsForPerson).ApprovalID, "no"))
			a.call(numberedCall(0), "approval_denied impossible")
			a.succeed(approved(hello, "allow"), validResult)
			a.replayed(hello)
			a.call(goodbye, "key_reused committed")
			lost := approved(numberedCall(1), wants[0])
			a.timeOut(lost)
			a.resolve(lost, decision.Committed, "")
			a.succeed(approved(numberedCall(2), wants[0]), `{"malformed":1}`)
			a.call(numberedCall(3), wants[1])
			log.wantSameHistory(t, a.engine)
		}
	}
}

func TestAProposalsItemIsItsLineInTheLog(t *testing.T) {
	for _, turn := range []exchange{unstreamedTurn("DROP x"), proposing(`{"q":"DROP x"}`)} {
		for _, mode := range blockModes {
			var log lineLog
			engine := engineWith(t, policy.Options{Observe: log.observe}, "pack.yaml", waiting(mode, "1ms"))
			turn.gets(t, engine, "approval_required")
			approvePending(t, engine, 1)
			turn.gets(t, engine, "allow")
			log.wantSameHistory(t, engine)
		}
	}
}
