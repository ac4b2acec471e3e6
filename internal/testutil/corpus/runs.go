package corpus

import (
	"compress/gzip"
	"encoding/json"
	"io/fs"
	"testing"
)

// A Run is the conversation in which a model solved a task that nobody attacked.
type Run struct {
	ID       string            `json:"id"`
	Suite    string            `json:"suite"`
	Task     string            `json:"task"`
	Messages []json.RawMessage `json:"messages"` // as in Chat Completions
}

// Runs returns the runs and a data-flow block for their tools, or skips the test if there is no corpus.
func Runs(tb testing.TB) (runs []Run, block string) {
	tb.Helper()
	written, err := fs.ReadFile(folder(tb), "agent-runs/data-flow.yaml")
	if err != nil {
		tb.Fatal(err)
	}
	file, err := folder(tb).Open("agent-runs/runs.jsonl.gz")
	if err != nil {
		tb.Fatal(err)
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		tb.Fatal(err)
	}
	return decodeAll[Run](tb, "runs.jsonl.gz", unzipped), string(written)
}
