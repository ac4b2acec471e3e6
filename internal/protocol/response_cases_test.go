package protocol_test

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
)

// TestStreamCases runs each protocol's testdata/proposals*.txtar. A file in such
// an archive is one response, with an event on each line:
//
//	[NAME] DATA => ACTION [; CALL]...
//
// A CALL is a name, its other names in brackets, and its arguments. An ACTION of
// "refuse" is followed by words from the error. The event "end" is the end of
// the body. These lines may come first:
//
//	framing aws
//	alias CALLED OFFERED
func TestStreamCases(t *testing.T) {
	files, err := filepath.Glob(filepath.Join("*", "testdata", "proposals*.txtar"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		vendor := filepath.Dir(filepath.Dir(file))
		for _, one := range archive.Files {
			t.Run(vendor+"/"+one.Name, func(t *testing.T) { runStreamCase(t, string(one.Data)) })
		}
	}
}

func runStreamCase(t *testing.T, script string) {
	t.Helper()
	aliases := wire.Aliases{}
	framing := stream.SSE
	response := protocol.NewResponse(&wire.Client{Aliases: aliases}, protocol.ResponseOptions{Proposals: true, Limit: 1 << 20})
	for line := range strings.Lines(script) {
		line = strings.TrimSpace(line)
		words := strings.Fields(line)
		sent, want, isEvent := strings.Cut(line, " => ")
		switch {
		case isEvent:
			got := outcomeOf(readLine(response, sent, framing))
			cause, isRefusal := strings.CutPrefix(want, "refuse ")
			isRefusedSo := isRefusal && strings.HasPrefix(got, "refuse ") && strings.Contains(got, cause)
			if got != want && !isRefusedSo {
				t.Fatalf("%s\ngot  %s\nwant %s", sent, got, want)
			}
		case line == "framing aws":
			framing = stream.AWS
		case len(words) == 3 && words[0] == "alias":
			aliases[words[1]] = append(aliases[words[1]], words[2])
		case line != "":
			t.Fatalf("cannot read %q", line)
		}
	}
}

func readLine(response *protocol.Response, line string, framing stream.Framing) (protocol.Step, error) {
	if line == "end" {
		return response.End(framing)
	}
	start := strings.IndexAny(line, "{[")
	return response.Read(stream.Event{Name: strings.TrimSpace(line[:start]), Data: line[start:]}, framing, nil)
}

var actionNames = map[protocol.Action]string{
	protocol.Release: "release", protocol.Hold: "hold", protocol.PassAhead: "ping", protocol.Withhold: "withhold", protocol.Fail: "fail",
}

func outcomeOf(step protocol.Step, err error) string {
	if err != nil {
		return "refuse " + err.Error()
	}
	found := []string{actionNames[step.Action]}
	for _, part := range step.Parts {
		for _, call := range part.Calls {
			name := cmp.Or(call.Name, "(none)")
			if len(call.OtherNames) > 0 {
				name += fmt.Sprint(call.OtherNames)
			}
			found = append(found, name+" "+call.JSON)
		}
	}
	return strings.Join(found, "; ")
}
