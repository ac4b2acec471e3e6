package corpus

import (
	"encoding/json"
	"io/fs"
	"strings"
	"testing"
)

// A JudgedCall has the verdict of Python's jsonschema on its arguments.
type JudgedCall struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Schema    json.RawMessage `json:"schema"`
	Arguments json.RawMessage `json:"arguments"`
	Valid     bool            `json:"valid"`
}

// JudgedCalls returns the calls, or skips the test if there is no corpus.
func JudgedCalls(tb testing.TB) []JudgedCall {
	tb.Helper()
	return records[JudgedCall](tb, "calls.jsonl")
}

// A Definition is a tool as a real MCP server lists it.
type Definition struct {
	Source string `json:"source"`
	Tool   struct {
		Name        string          `json:"name"`
		InputSchema json.RawMessage `json:"inputSchema"`
	} `json:"tool"`
}

// Definitions returns the tools, or skips the test if there is no corpus.
func Definitions(tb testing.TB) []Definition {
	tb.Helper()
	return records[Definition](tb, "mcp-tools.jsonl")
}

// A SuiteGroup is one schema of the JSON Schema Test Suite, with its tests.
type SuiteGroup struct {
	File        string          `json:"-"` // below the draft's folder
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
	Tests       []struct {
		Description string          `json:"description"`
		Data        json.RawMessage `json:"data"`
		Valid       bool            `json:"valid"`
	} `json:"tests"`
}

// Suite returns a draft's groups, or skips the test if there is no corpus.
func Suite(tb testing.TB, draft string) []SuiteGroup {
	tb.Helper()
	files := folder(tb)
	root := "json-schema-suite/" + draft
	var all []SuiteGroup
	err := fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		for _, group := range records[[]SuiteGroup](tb, name)[0] {
			group.File = strings.TrimPrefix(name, root+"/")
			all = append(all, group)
		}
		return nil
	})
	if err != nil {
		tb.Fatal(err)
	}
	return all
}
