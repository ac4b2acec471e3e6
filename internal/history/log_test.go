package history_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/internal/testutil/postgrestest"
	"toolgate.example/toolgate/policy/decision"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func openLog(tb testing.TB, address string) history.Log {
	tb.Helper()
	s := must(store.Open(tb.Context(), address, time.Now))
	tb.Cleanup(func() { s.Close() })
	return store.History(s)
}

func newFile(tb testing.TB) string { return filepath.Join(tb.TempDir(), "toolgate.db") }

func onEachDatabase(t *testing.T, test func(t *testing.T, log history.Log)) {
	t.Run("sqlite", func(t *testing.T) { test(t, openLog(t, newFile(t))) })
	t.Run("postgres", func(t *testing.T) { test(t, openLog(t, postgrestest.URL(t))) })
}

func maintain(tb testing.TB, log history.Log, now time.Time, limits history.Limits) {
	tb.Helper()
	for must(log.Maintain(tb.Context(), now, limits)) {
		continue
	}
}

func pick[T any](r *rand.Rand, values ...T) T { return values[r.IntN(len(values))] }

func randomRow(r *rand.Rand, n int) history.Row {
	return history.Row{
		// Rows come out of order, and many share their instant.
		Time:          start.Add(time.Duration(n/4+r.IntN(40)) * 3 * time.Second),
		ID:            fmt.Sprint("d", r.IntN(3000)),
		ApprovalID:    pick(r, "", "", "", fmt.Sprint("a", r.IntN(1000))),
		Pack:          pick(r, "pay", "mail", ""),
		Caller:        pick(r, "ann", "bob", "nul\x00\xff", "", fmt.Sprint("c", r.IntN(50))),
		Tools:         pick(r, nil, []string{"a"}, []string{"b"}, []string{"a", "c"}),
		Stage:         pick(r, decision.StageCall, decision.StageResult, decision.StageAdmin, decision.StageOffer),
		Verdict:       pick(r, decision.Allow, decision.Block, decision.Pending),
		Code:          pick[decision.Code](r, "", "x", "y"),
		Rules:         pick(r, nil, []string{"p:1"}, []string{"p:1", "p:2"}),
		ShadowRules:   pick(r, nil, []string{"p:3"}),
		ShadowVerdict: pick(r, "", decision.Block),
		IsBatched:     r.IntN(3) > 0,
		Item:          fmt.Appendf(nil, `{"n":%d}`, n),
	}
}

func items(rows []history.Row) []string {
	var texts []string
	for _, row := range rows {
		texts = append(texts, string(row.Item))
	}
	return texts
}

func allItems(t *testing.T, log history.Reader, filter history.Filter) []string {
	var texts []string
	for {
		page := must(log.Page(t.Context(), filter))
		texts = append(texts, items(page.Rows)...)
		if page.Next == "" {
			return texts
		}
		filter.Cursor = page.Next
	}
}

func TestSQLAnswersAsThePlainModelDoes(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, log history.Log) {
		r := rand.New(rand.NewPCG(1, 2))
		model := &history.Memory{}
		for n := 0; n < 2000; {
			rows := make([]history.Row, 1+r.IntN(90))
			for i := range rows {
				rows[i] = randomRow(r, n)
				n++
			}
			check(t, errors.Join(log.Append(t.Context(), rows), model.Append(t.Context(), rows)))
			if n < 1800 {
				maintain(t, log, start, history.Limits{})
			}
		}
		for range 50 {
			guard := pick[history.Guard](r, nil, func(pack string, askers history.Askers) bool {
				return pack == "pay" && !slices.Contains(askers.Tools, "c")
			})
			since := start.Add(time.Duration(r.IntN(300)) * 3 * time.Second)
			until := since.Add(time.Duration(1+r.IntN(400)) * 3 * time.Second)
			filter := history.Filter{
				Caller: pick(r, "", "", "ann", "c7", "nul\x00\xff"), Tool: pick(r, "", "", "a", "c"), Pack: pick(r, "", "", "pay"),
				Verdict: pick(r, "", "", decision.Block), Code: pick[decision.Code](r, "", "", "x"),
				Rule: pick(r, "", "", "", "p:2", "p:3"), Shadow: r.IntN(5) == 0,
				Since: pick(r, time.Time{}, since), Until: pick(r, time.Time{}, until), MaySee: guard, Limit: 20 + r.IntN(100),
			}
			if got, want := allItems(t, log, filter), allItems(t, model, filter); !slices.Equal(got, want) {
				t.Fatalf("%+v:\ngot  %v\nwant %v", filter, got, want)
			}
			id := fmt.Sprint(pick(r, "d", "a"), r.IntN(1000))
			got := items(must(log.Story(t.Context(), id, guard)))
			if want := items(must(model.Story(t.Context(), id, guard))); !slices.Equal(got, want) {
				t.Fatalf("the story of %s:\ngot  %v\nwant %v", id, got, want)
			}
			period := history.Period{Since: since, Until: until.Add(pick(r, 0, 24*time.Hour, 720*time.Hour)), MaySee: guard}
			if got, want := must(log.Overview(t.Context(), period)), must(model.Overview(t.Context(), period)); !reflect.DeepEqual(got, want) {
				t.Fatalf("%+v:\ngot  %+v\nwant %+v", period, got, want)
			}
		}
		copied := &history.Memory{}
		if n := must(history.Copy(t.Context(), log, copied)); n != len(allItems(t, model, history.Filter{})) {
			t.Errorf("copied %d rows", n)
		}
	})
}

func TestAStoryFollowsLinksAndAnOverviewCounts(t *testing.T) {
	log := &history.Memory{}
	for i, row := range []history.Row{
		{ID: "asked", ApprovalID: "a", Stage: decision.StageCall, Verdict: decision.Pending, Rules: []string{"p:1"}},
		{ApprovalID: "a", Stage: decision.StageAdmin, Verdict: decision.Allow},
		{ID: "other", Stage: decision.StageCall, Verdict: decision.Block, Rules: []string{"p:2"}},
		{ID: "ran", ApprovalID: "a", Stage: decision.StageCall, Verdict: decision.Allow, ShadowVerdict: decision.Block},
		{ID: "ran", Stage: decision.StageResult, Verdict: decision.Allow},
	} {
		row.Time = start
		row.Tools = []string{"pay"}
		row.Item = fmt.Append(nil, i)
		log.Add(row)
	}
	for _, id := range []string{"asked", "a", "ran"} {
		if got := items(must(log.Story(t.Context(), id, nil))); !slices.Equal(got, []string{"0", "1", "3", "4"}) {
			t.Errorf("the story of %s is %v", id, got)
		}
	}
	nothing := func(string, history.Askers) bool { return false }
	if rows := must(log.Story(t.Context(), "a", nothing)); len(rows) > 0 {
		t.Errorf("a guard let %v through", items(rows))
	}
	o := must(log.Overview(t.Context(), history.Period{Since: start, Until: start.Add(time.Hour)}))
	want := history.Counts{Calls: 3, Refused: 1, Pending: 1, Shadow: 1}
	if o.Total != want || len(o.Series) != 12 || o.Series[0].Counts != want || o.Tools[0].Counts != want || len(o.Rules) != 2 {
		t.Errorf("got %+v", o)
	}
	if _, err := log.Page(t.Context(), history.Filter{Cursor: "x"}); !errors.Is(err, history.ErrCursor) {
		t.Errorf("a bad cursor gave %v", err)
	}
}

func TestPruningTakesTheOldestBatchedRowsFirst(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, log history.Log) {
		rows := make([]history.Row, 4000)
		for i := range rows {
			rows[i] = history.Row{Time: start.Add(time.Duration(i) * time.Second), ID: fmt.Sprint(i), Caller: "agent", IsBatched: true}
			if i%100 == 0 {
				rows[i].Caller = "person"
				rows[i].IsBatched = false
			}
			rows[i].Item = []byte(rows[i].ID)
		}
		check(t, log.Append(t.Context(), rows))
		now := start.Add(2 * time.Hour)
		maintain(t, log, now, history.Limits{})
		maintain(t, log, now, history.Limits{Max: 100 << 10})
		batched := allItems(t, log, history.Filter{Caller: "agent"})
		if len(batched) < 500 || len(batched) > 3000 || batched[0] != "3999" {
			t.Errorf("%d batched rows are left", len(batched))
		}
		if kept := allItems(t, log, history.Filter{Caller: "person"}); len(kept) != 40 {
			t.Errorf("%d of a person's 40 rows are left", len(kept))
		}
		maintain(t, log, now, history.Limits{Keep: time.Hour})
		if kept := allItems(t, log, history.Filter{}); len(kept) != 400 {
			t.Errorf("%d rows of the last hour's 400 are left", len(kept))
		}
	})
}

func TestABatchThatIsSentTwiceIsAddedOnce(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, log history.Log) {
		for _, number := range []int64{1, 1, 2} {
			rows := []history.Row{{Time: start, Item: fmt.Append(nil, number)}}
			check(t, log.Deliver(t.Context(), history.Batch{Writer: 7, Number: number, Rows: rows}))
		}
		if got := allItems(t, log, history.Filter{}); !slices.Equal(got, []string{"2", "1"}) {
			t.Errorf("got %v", got)
		}
	})
}
