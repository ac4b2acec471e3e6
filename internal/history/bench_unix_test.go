//go:build unix

package history_test

import (
	"crypto/rand"
	"fmt"
	"syscall"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/policy/decision"
)

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkCall reports the CPU time for a call's two rows, from the events to the index.
func BenchmarkCall(b *testing.B) {
	log := openLog(b, newFile(b))
	w := history.NewWriter(log, history.Limits{}, time.Now)
	began := cpuTime(b)
	for n := 0; b.Loop(); n++ {
		name := fmt.Sprint("tool-", n/20%10)
		event := audit.Event{Observation: decision.Observation{Time: time.Now(), Host: "tools.example.org", Path: "/mcp"}}
		event.Decision = decision.Decision{
			ID: rand.Text(), Verdict: decision.Allow, Pack: "agents@1", Caller: fmt.Sprint("agent-", n%20),
			Calls: []decision.Call{{Name: name}}, Details: decision.Details{RequestedTools: []string{name}},
		}
		for _, stage := range []decision.Stage{decision.StageCall, decision.StageResult} {
			event.Stage = stage
			w.Add(event.Row(nil, ""))
		}
		if n%1000 == 0 { // a read waits for the queue, so no row is dropped
			_, _ = w.Overview(b.Context(), history.Period{}) // the empty period spares the query
			maintain(b, log, time.Now(), history.Limits{})
		}
	}
	w.Close()
	maintain(b, log, time.Now(), history.Limits{})
	b.ReportMetric(float64((cpuTime(b)-began).Microseconds())/float64(b.N), "cpu-µs/call")
}
