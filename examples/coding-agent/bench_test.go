package codingagent_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

// A shape makes a command of any size from lines. They are numbered, since a repeated command is judged once.
type shape struct {
	name, start, end string
	lines            []string
}

var shapes = []shape{
	{name: "commands", lines: []string{
		"git status --short && git diff --stat HEAD~%d",
		`grep -rn "func New" internal/p%d --include='*.go' | head -20`,
		"go test -race ./internal/store%d/... 2>&1 | tail -40",
		`for f in src/p%d/*.ts; do sed -n '1,40p' "$f"; done`,
		"rm -rf build/%[1]d && mkdir -p build/%[1]d && cp -r assets build/%[1]d/",
		`git add -A && git commit -m "Read the settings once, at start %d"`,
		"curl -s http://localhost:3000/health/%d | jq .status > /tmp/status.json",
	}},
	{name: "heredoc", start: "cat > src/store.ts <<'END'\n", end: "END\n", lines: []string{
		`import { openStore%d } from "./store";`,
		"export async function load%d(key: string): Promise<string | undefined> {",
		`  return (await cache.get(key)) ?? process.env["FALLBACK_%d"];`,
	}},
}

func (s shape) command(size int) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		fmt.Fprintf(&text, s.lines[i%len(s.lines)]+"\n", i)
	}
	return s.start + text.String() + s.end
}

// TOOLGATE_BASELINE_PACK names another pack to measure in the same run.
func BenchmarkCommand(b *testing.B) {
	engines := map[string]*policy.Engine{"preset": newEngine(b, usual)}
	if baseline := os.Getenv("TOOLGATE_BASELINE_PACK"); baseline != "" {
		engines["baseline"] = newEngine(b, baseline)
	}
	for _, shape := range shapes {
		for _, kib := range []int{1, 10, 100} {
			for name, engine := range engines {
				b.Run(fmt.Sprintf("%s/%dKiB/%s", shape.name, kib, name), func(b *testing.B) {
					measure(b, engine, shape.command(kib<<10))
				})
			}
		}
	}
}

func measure(b *testing.B, engine *policy.Engine, command string) {
	b.Helper()
	body := encode(b, arguments{"name": "Bash", "arguments": arguments{"command": command}})
	for b.Loop() {
		if got := engine.Check(b.Context(), policy.Request{Via: policy.ViaDispatch, Body: body}); !got.Allowed() {
			b.Fatal(got.Findings)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N)*1024/float64(len(command)), "µs/KiB")
}
