package mcp

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/tool"
)

func TestStreamCases(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/stream.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		for text := range strings.SplitSeq(strings.TrimSpace(string(file.Data)), "\n\n") {
			given, want, _ := strings.Cut(text, "\n=>")
			if got := readCase(t, given); got != strings.TrimSpace(want) {
				t.Errorf("%s:\n%s\ngot %s", file.Name, text, got)
			}
		}
	}
}

func readCase(t *testing.T, given string) string {
	t.Helper()
	request := wire.RPCRequest{ID: "1", Method: MethodCall, Tool: "send"}
	setting, data, hasSetting := strings.Cut(given, "\n")
	if !hasSetting {
		data = given
	}
	if method, isOther := strings.CutPrefix(setting, "request: "); isOther {
		request = wire.RPCRequest{ID: "1", Method: method}
	}
	isOptional := setting == "optional"
	options := wire.MessageOptions{Results: true, ResultsOptional: isOptional, OwnResultsOnly: !isOptional, Tools: wire.ListingOptions{Read: true}}
	workspace := httpbody.NewWorkspace(t.Context(), httpbody.NewLimiter(1<<20).Reserve())
	defer workspace.Release()

	reader := NewStream(&wire.Client{Requests: []wire.RPCRequest{request}}, options)
	parts, err := reader.Read(stream.Event{Data: data}, stream.SSE, &workspace)
	if err != nil {
		return string(tool.CodeOf(err))
	}
	var found []string
	for i := range parts {
		found = append(found, describePart(&parts[i]))
	}
	return strings.Join(found, ", ")
}

func describePart(part *wire.Part) string {
	statuses := map[tool.Status]string{tool.Failed: "failed", tool.NotRun: "not run", tool.NeedsInput: "needs input", tool.Deferred: "deferred"}
	switch {
	case len(part.Tools) > 0:
		return "tool " + part.Tools[0].Name
	case part.Result.Status != tool.Succeeded:
		return statuses[part.Result.Status]
	case part.Result.Broken != "":
		return "broken"
	}
	value, _ := json.Marshal(part.Result.Value)
	return "result " + string(value)
}

func TestACallAndItsCancellationHaveOneID(t *testing.T) {
	for raw, want := range map[string]string{
		`1`: "1", `"1"`: "1", `1.0`: "1", `1.5`: "1.5", `"1.0"`: "1.0", `"\u0061"`: "a", `1767000000000000001`: "1767000000000000001",
	} {
		if got := callID(wire.Value{Raw: raw}); got != want {
			t.Errorf("%s: got %s", raw, got)
		}
	}
}

func TestSessionKey(t *testing.T) {
	for endpoint, want := range map[string]string{
		"/messages/?session_id=a":        "?session_id=a",
		"?b=%41&a=1":                     "?a=1&b=A",
		"http://h/post/0123456789abcdef": "0123456789abcdef",
		"/mcp":                           "",
	} {
		if got := SessionKey(endpoint); got != want {
			t.Errorf("%s: got %q", endpoint, got)
		}
	}
}
