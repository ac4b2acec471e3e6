package codingagent_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

// BenchmarkCommand judges ordinary commands, joined into one of some size.
// TOOLGATE_BASELINE_PACK names another pack to measure in the same run.
func BenchmarkCommand(b *testing.B) {
	packs := [][2]string{{"preset", usual}}
	if baseline := os.Getenv("TOOLGATE_BASELINE_PACK"); baseline != "" {
		packs = append(packs, [2]string{"baseline", baseline})
	}
	lines := []string{
		"git status --short && git diff --stat HEAD~%d",
		`grep -rn "func New" internal/p%d --include='*.go' | head -20`,
		"go test -race ./internal/store%d/... 2>&1 | tail -40",
		`for f in src/p%d/*.ts; do sed -n '1,40p' "$f"; done`,
		"rm -rf build/%[1]d && mkdir -p build/%[1]d && cp -r assets build/%[1]d/",
		`git add -A && git commit -m "Read the settings once, at start %d"`,
		"curl -s http://localhost:3000/health/%d | jq .status > /tmp/status.json",
	}
	for _, pack := range packs {
		engine := newEngine(b, pack[1])
		for _, kib := range []int{1, 10, 100} {
			var command strings.Builder
			for i := 0; command.Len() < kib<<10; i++ {
				fmt.Fprintf(&command, lines[i%len(lines)]+"\n", i) // numbered, since a repeat is judged once
			}
			request := policy.Request{Via: policy.ViaDispatch, Body: encode(b, arguments{
				"name": "Bash", "arguments": arguments{"command": command.String()},
			})}
			b.Run(fmt.Sprintf("%s/%dKiB", pack[0], kib), func(b *testing.B) {
				for b.Loop() {
					if got := engine.Check(b.Context(), request); !got.Allowed() {
						b.Fatal(got.Findings)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N)*1024/float64(command.Len()), "µs/KiB")
			})
		}
	}
}
