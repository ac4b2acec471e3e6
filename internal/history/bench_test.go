package history_test

import (
	"crypto/rand"
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/policy/decision"
)

var largeRows = flag.Int("rows", 10_000_000, "the size of BenchmarkPage's large history")

const (
	smallRows = 100_000
	rowEvery  = 100 * time.Millisecond
)

// fill writes calls and their results, by 20 callers of 10 tools. Whatever the
// size, 60 calls are by "rare", and agent-0 is refused only in the first 60 of its calls.
func fill(b *testing.B, count int) history.Log {
	path := newFile(b)
	log := openLog(b, path)
	filler := history.NewFiller(log)
	var rows []history.Row
	for n := range count / 2 {
		row := history.Row{
			Time: start.Add(time.Duration(2*n) * rowEvery), ID: rand.Text(), Pack: "agents", Caller: fmt.Sprint("agent-", n%20),
			Tools: []string{fmt.Sprint("tool-", n/20%10)}, Verdict: decision.Allow, IsBatched: true,
		}
		if n%(count/120) == 0 {
			row.Caller = "rare"
		}
		if n%20 == 1 || (n%20 == 0 && n <= 1200) {
			row.Verdict = decision.Block
		}
		for _, stage := range []decision.Stage{decision.StageCall, decision.StageResult} {
			row.Stage = stage
			row.Item = fmt.Appendf(nil, `{"time":"%s","host":"tools.example.org","path":"/mcp","verdict":"%s","pack":"agents@1","stage":"%s",`+
				`"decision_id":"%s","findings":[],"details":{"requested_tools":["%s"],"undeclared_tools":[],"semantic_validated":false},"caller":"%s"}`,
				row.Time.Format(time.RFC3339Nano), row.Verdict, stage, row.ID, row.Tools[0], row.Caller)
			rows = append(rows, row)
		}
		if len(rows) >= 20_000 {
			check(b, filler.Add(b.Context(), rows))
			rows = rows[:0]
		}
	}
	check(b, filler.Add(b.Context(), rows))
	check(b, filler.Finish(b.Context()))
	b.Logf("%d rows take %d MiB", count, must(os.Stat(path)).Size()>>20)
	return log
}

// BenchmarkPage reports how much longer a query takes in a large history than in one of 100,000 rows.
func BenchmarkPage(b *testing.B) {
	small := fill(b, smallRows)
	large := fill(b, *largeRows)
	for name, filter := range map[string]history.Filter{
		"newest":      {},
		"common":      {Tool: "tool-3"},
		"rare":        {Caller: "rare"},
		"absent":      {Caller: "nobody"},
		"seldom meet": {Caller: "agent-0", Verdict: decision.Block},
		"three":       {Caller: "agent-0", Verdict: decision.Block, Pack: "agents"},
		"range":       {Caller: "agent-7", Since: start.Add(time.Hour), Until: start.Add(2 * time.Hour)},
	} {
		b.Run(name, func(b *testing.B) {
			var took [2]time.Duration
			for b.Loop() {
				for i, log := range []history.Log{small, large} {
					began := time.Now()
					must(log.Page(b.Context(), filter))
					took[i] += time.Since(began)
				}
			}
			b.ReportMetric(float64(took[1])/float64(took[0]), "large/small")
			b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "ms/large")
		})
	}
	b.Run("overview", func(b *testing.B) {
		for b.Loop() {
			must(large.Overview(b.Context(), history.Period{Since: start, Until: start.AddDate(0, 0, 90)}))
		}
	})
}
