// Package differential_test holds toolgate's reading of a body to that of real
// JSON decoders, and its reading of a stream to that of the official SDKs.
package differential_test

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/testutil/corpus"
	"toolgate.example/toolgate/policy"
)

var (
	bodyCount   = flag.Int("bodies", 4000, "how many mutated request bodies to try")
	streamCount = flag.Int("streams", 300, "how many mutated streams to try, for each API")
	seed        = flag.Uint64("seed", 1, "the seed of the mutations")
	shown       = flag.Int("shown", 5, "how many disagreements to print")
)

// forbidden is the one tool, and the one argument, that the packs here deny.
const forbidden = "forbidden"

func engineFor(t *testing.T, pack string) *policy.Engine {
	t.Helper()
	file := filepath.Join(t.TempDir(), "pack.yaml")
	must(t, os.WriteFile(file, []byte(pack), 0o600))
	packs, err := policy.Load(file)
	must(t, err)
	engine, err := policy.NewEngine(packs, policy.Options{})
	must(t, err)
	return engine
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A call is one as a server or a client sees it.
type call struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// process asks a program in another language: a line of base64 in, a line of JSON out.
func process[Answer any](t *testing.T, program string, args ...string) func([]byte) Answer {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...) //nolint:gosec // the test chooses the program
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // The context has ended it.
	questions := json.NewEncoder(in)
	answers := json.NewDecoder(out)
	return func(input []byte) (answer Answer) {
		must(t, questions.Encode(input))
		must(t, answers.Decode(&answer))
		return answer
	}
}

// recorded is the corpus, if there is one.
func recorded(t *testing.T) []corpus.Exchange {
	t.Helper()
	if os.Getenv("TOOLGATE_CORPUS") == "" {
		return nil
	}
	return corpus.Traffic(t)
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// canonical is the same for arguments that differ only in spelling.
func canonical(text string) string {
	var tree any
	if strings.TrimSpace(text) != "" && json.Unmarshal([]byte(text), &tree) != nil {
		return text
	}
	if tree == nil || tree == "" { // both are no arguments
		return "{}"
	}
	return encode(tree)
}

func encode(tree any) string {
	text, _ := json.Marshal(tree) // It came from JSON.
	return string(text)
}

// wasJudged reports whether toolgate saw this very call.
func wasJudged(seen call, d *policy.Decision) bool {
	return slices.ContainsFunc(d.Calls, func(judged policy.Call) bool {
		return judged.Name == seen.Name && canonical(string(judged.Arguments)) == canonical(seen.Arguments)
	})
}
