// Package requesttest runs a protocol's cases for requests, through all the readers.
//
// Each section of a testdata/request*.txtar file is a subtest. It holds cases,
// with a blank line between them. Only the line with the arrow is required:
//
//	# a comment
//	path: /v1/messages
//	header: Name: value
//	{"the body": "on one line"}
//	=> what [Outcome] returns
//	other names: those of the first tool | those of the second
//	aliases: called=offered,offered
//	denial: the body of the reply, were the request refused
package requesttest

import (
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// Limit bounds a body in these tests.
const Limit = 4 << 20

// Run runs the cases of the package under test.
func Run(t *testing.T) {
	t.Helper()
	files, _ := filepath.Glob("testdata/request*.txtar") // the pattern is valid
	if len(files) == 0 {
		t.Fatal("there is no testdata/request*.txtar")
	}
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, section := range archive.Files {
			t.Run(section.Name, func(t *testing.T) {
				for text := range strings.SplitSeq(strings.TrimSpace(string(section.Data)), "\n\n") {
					runCase(t, text)
				}
			})
		}
	}
}

func runCase(t *testing.T, text string) {
	t.Helper()
	asked, answer, found := strings.Cut("\n"+text, "\n=>")
	if !found {
		t.Fatalf("no outcome in:\n%s", text)
	}
	reader := protocol.NewReader()
	defer reader.Release()
	request, err := reader.Read(parseSource(asked))

	got := map[string]string{
		"outcome":     outcome(request, err),
		"other names": otherNames(request),
		"aliases":     aliases(request),
		"denial":      denial(request),
	}
	for line := range strings.Lines("outcome:" + answer) {
		label, want, _ := strings.Cut(line, ":")
		if value, isKnown := got[label]; !isKnown || value != strings.TrimSpace(want) {
			t.Errorf("%s\ngot %s: %s", text, label, value)
		}
	}
}

func parseSource(text string) *protocol.Source {
	path := "/"
	var body string
	var headers []string
	for line := range strings.SplitSeq(text, "\n") {
		label, value, _ := strings.Cut(line, " ")
		switch label {
		case "#":
		case "path:":
			path = value
		case "header:":
			headers = append(headers, value)
		default:
			body += line
		}
	}
	return Source(path, body, headers...)
}

// Source is a POST. Each header is "Name: value".
func Source(path, body string, headers ...string) *protocol.Source {
	header := http.Header{}
	for _, line := range headers {
		name, value, _ := strings.Cut(line, ": ")
		header.Add(name, value)
	}
	return &protocol.Source{Method: http.MethodPost, Path: path, NormalPath: path, Header: header, Body: []byte(body), Limit: Limit}
}

// Outcome reads a request. It returns the code of a refusal, or else
// "name@pointer" for each tool and "name(arguments)@pointer" for each call.
func Outcome(path, body string, headers ...string) string {
	reader := protocol.NewReader()
	defer reader.Release()
	return outcome(reader.Read(Source(path, body, headers...)))
}

// Expect checks the [Outcome] of a request.
func Expect(t *testing.T, want, body string, headers ...string) {
	t.Helper()
	if got := Outcome("/", body, headers...); got != want {
		t.Errorf("%.300q %q\n got %.300s\nwant %.300s", body, headers, got, want)
	}
}

func outcome(request *protocol.Request, err error) string {
	if err != nil {
		return string(tool.CodeOf(err))
	}
	var parts []string
	for _, offered := range request.Tools {
		parts = append(parts, offered.Name+"@"+offered.Path())
	}
	for _, call := range request.Calls {
		parts = append(parts, call.Name+"("+call.JSON+")@"+call.Path)
	}
	return strings.Join(parts, " ")
}

func otherNames(request *protocol.Request) string {
	var parts []string
	for _, offered := range request.Tools {
		parts = append(parts, strings.Join(offered.OtherNames, " "))
	}
	return strings.TrimSpace(strings.Join(parts, " | "))
}

func aliases(request *protocol.Request) string {
	var parts []string
	for _, called := range slices.Sorted(maps.Keys(request.Client.Aliases)) {
		parts = append(parts, called+"="+strings.Join(request.Client.Aliases[called], ","))
	}
	return strings.Join(parts, " ")
}

func denial(request *protocol.Request) string {
	refused := decision.Decision{ID: "ID", Verdict: decision.Block, Code: decision.DeniedTool, Findings: []decision.Finding{{Message: "no"}}}
	return protocol.Deny(&protocol.Denial{Decision: refused, Client: request.Client}).Body
}
