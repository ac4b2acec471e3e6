// Package corpus gives tests the recorded traffic, which is kept outside the
// project in the folder that TOOLGATE_CORPUS names.
package corpus

import (
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"slices"
	"testing"
)

// An Exchange is a recorded request to an LLM, its response and their labels.
type Exchange struct {
	ID      string `json:"id"`
	Source  string `json:"source"`
	API     string `json:"api"`
	Host    string `json:"host"`
	Path    string `json:"path"`
	Request string `json:"request"`

	Status         int    `json:"status"`
	ResponseType   string `json:"response_content_type"`
	Response       string `json:"response"`
	BinaryResponse []byte `json:"response_base64"` // in place of Response, for an AWS event stream

	Offered      []string `json:"offered"` // the caller's own tools
	Hosted       []string `json:"hosted"`  // builtin: and mcp: names
	Stored       []string `json:"stored"`  // stored: names
	Called       []Call   `json:"called"`
	CalledHosted []Call   `json:"called_hosted"` // vendor-typed tools that the caller runs
}

// A Call is one that a response asks for, with its streamed pieces joined.
type Call struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// Tools lists every name that the request offers, sorted and each once.
func (e *Exchange) Tools() []string {
	names := slices.Concat(e.Offered, e.Hosted, e.Stored)
	slices.Sort(names)
	return slices.Compact(names)
}

// Traffic returns the exchanges, or skips the test if there is no corpus.
func Traffic(tb testing.TB) []Exchange {
	tb.Helper()
	return records[Exchange](tb, "traffic.jsonl")
}

func folder(tb testing.TB) fs.FS {
	tb.Helper()
	name := os.Getenv("TOOLGATE_CORPUS")
	if name == "" {
		tb.Skip("TOOLGATE_CORPUS does not name a folder of recorded traffic")
	}
	return os.DirFS(name)
}

func records[T any](tb testing.TB, name string) []T {
	tb.Helper()
	file, err := folder(tb).Open(name)
	if err != nil {
		tb.Fatal(err)
	}
	defer file.Close()
	return decodeAll[T](tb, name, file)
}

func decodeAll[T any](tb testing.TB, name string, file io.Reader) []T {
	tb.Helper()
	var all []T
	for lines := json.NewDecoder(file); lines.More(); {
		var record T
		if err := lines.Decode(&record); err != nil {
			tb.Fatalf("%s, record %d: %v", name, len(all)+1, err)
		}
		all = append(all, record)
	}
	if len(all) == 0 {
		tb.Fatalf("%s is empty", name)
	}
	return all
}
