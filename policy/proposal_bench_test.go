package policy_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools empty on the second
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// live-B is what a stream that is still open keeps, after so many events.
func BenchmarkTextStream(b *testing.B) {
	event := []byte(sse(chatText))
	for _, mode := range []string{"error", "explain"} {
		engine := engineFor(b, "pack: {on_blocked_proposal: "+mode+"}"+noDropping)
		for _, events := range []int{1e3, 1e4, 1e5} {
			b.Run(fmt.Sprintf("%s/events=%d", mode, events), func(b *testing.B) {
				response := begun(b, engine, typeSSE)
				for b.Loop() {
					response = begun(b, engine, typeSSE)
					for range events {
						response.Feed(context.Background(), event, false)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*events), "ns/event")
				with := liveHeap()
				expect(b, response.Decision(), "allow")
				response = nil //nolint:wastedassign // lets it be collected
				b.ReportMetric(with-liveHeap(), "live-B")
			})
		}
	}
}

// MB/s is level where time is linear.
func BenchmarkHeldCall(b *testing.B) {
	engine := engineFor(b, noDropping)
	for _, c := range [][2]int{{1e3, 8}, {1e4, 8}, {1e5, 8}, {16, 1 << 12}, {16, 1 << 16}, {16, 1 << 20}} {
		b.Run(fmt.Sprintf("pieces=%d/bytes=%d", c[0], c[1]), func(b *testing.B) {
			piece := []byte(sse(chatPiece(0, "0", "", "", strings.Repeat("a", c[1]))))
			b.SetBytes(int64(c[0] * len(piece)))
			for b.Loop() {
				response := begun(b, engine, typeSSE)
				fed(response, sse(chatPiece(0, "0", "a", "sql", `{"q":"`)))
				for range c[0] {
					response.Feed(context.Background(), piece, false)
				}
				if len(fed(response, sse(chatPiece(0, "0", "", "", `"}`), chatEnd(0)))) < c[0]*len(piece) {
					b.Fatal(response.Decision().Findings)
				}
			}
		})
	}
}
