package dialect_test

import (
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/tool"
)

const limit = 4 << 20

// outcome is a fault's code, or else "name@pointer" for each tool and
// "name(arguments)@pointer" for each call. Headers are "Key: value".
func outcome(path, body string, headers ...string) string {
	header := http.Header{}
	for _, line := range headers {
		key, value, _ := strings.Cut(line, ": ")
		header.Add(key, value)
	}
	found, fault := new(dialect.Reader).Read(path, header, []byte(body), limit)
	if fault != nil {
		return string(tool.CodeOf(fault))
	}
	var parts []string
	for _, tool := range found.Tools {
		parts = append(parts, tool.Name+"@"+tool.Path())
	}
	for _, call := range found.Calls {
		parts = append(parts, call.Name+"("+call.JSON+")@"+call.Path)
	}
	return strings.Join(parts, " ")
}

func expect(t *testing.T, want, body string, headers ...string) {
	t.Helper()
	if got := outcome("/", body, headers...); got != want {
		t.Errorf("%.300q %q\n got %.300s\nwant %.300s", body, headers, got, want)
	}
}

// expectRows takes rows of a JSON object, which starts a line, "=>" and its outcome.
func expectRows(t *testing.T, rows string) {
	t.Helper()
	for row := range strings.SplitSeq(strings.TrimSpace(rows), "\n{") {
		body, want, found := strings.Cut(row, "=>")
		if !found {
			t.Fatalf("no outcome in %q", row)
		}
		expect(t, strings.TrimSpace(want), "{"+strings.TrimPrefix(body, "{"))
	}
}

func TestResetForgetsTheLastBody(t *testing.T) {
	var reader dialect.Reader
	body := []byte(`{"mcp_servers":[{"name":"s","url":"u"}],"tools":[{"name":"a"},{"name":"a"}],"name":"b","arguments":{}}`)
	first, _ := reader.Read("/", nil, body, limit)
	names := (&tool.Message{Tools: first.Tools, Calls: first.Calls}).Names()
	reader.Reset()
	clear(body)
	if got := strings.Join(names, " "); got != "mcp:u a b" {
		t.Errorf("the names did not outlive the body: %q", got)
	}
	second, fault := reader.Read("/", nil, []byte(`{"tools":[{"type":"mcp_toolset","mcp_server_name":"s"}]}`), limit)
	if fault != nil || strings.Join((&tool.Message{Tools: second.Tools, Calls: second.Calls}).Names(), " ") != "stored:agent" {
		t.Errorf("got %+v, %v; want the first body's server forgotten", second, fault)
	}
}

func TestDisplayHidesSecrets(t *testing.T) {
	for name, want := range map[string]string{
		"mcp:https://me:hu/sh@a.example/x":   "mcp:https://…@a.example/x",
		"what?":                              "what?",
		"mcp:https://me@a.example/x@y?key=1": "mcp:https://…@a.example/x@y?…",
		"a" + strings.Repeat("é", 200):       "a" + strings.Repeat("é", 127) + "…",
	} {
		if got := tool.Display(name); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
