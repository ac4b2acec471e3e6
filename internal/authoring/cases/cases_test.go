package cases

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func run(t *testing.T, path string) *Suite {
	t.Helper()
	suites, err := Find(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := suites[0].Run(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	return suites[0]
}

func TestPacksPassAndReachEveryRule(t *testing.T) {
	packs, _ := filepath.Glob("../../../examples/*/pack.yaml")
	if len(packs) == 0 {
		t.Fatal("there is no example pack")
	}
	for _, pack := range append(packs, "testdata/shop.yaml") {
		suite := run(t, pack)
		suite.RequireAllRules()
		for _, result := range suite.Results {
			if result.Failure != nil {
				t.Errorf("%s: %+v", result.Name, *result.Failure)
			}
		}
	}
}

// besideShop returns the path of a test file with these cases.
func besideShop(t *testing.T, cases string) string {
	t.Helper()
	folder := t.TempDir()
	path := filepath.Join(folder, "other_test.yaml")
	if err := os.CopyFS(folder, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(cases), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestWrongOrEmptyCasesFail(t *testing.T) {
	for cases, want := range map[string]string{
		``:          "no cases",
		`# nothing`: "no cases",
		`cases:`:    "no cases",

		`- {call: look}`:                                       "expects nothing",
		`- {call: look, expect: {}}`:                           "expects nothing",
		`- {call: look, expect: {message: ""}}`:                "expects nothing",
		`- {advance: 1h}`:                                      "expects nothing",
		`- {steps: []}`:                                        "expects nothing",
		`- steps: [{offer: look, expect: allow}, {call: rm}]`:  "expects nothing",
		`- steps: [{offer: look, expect: allow}, approve]`:     "asked for an approval",
		`- steps: [{call: rm, expect: block}, {result: 1}]`:    "none to answer",
		`- steps: [{resolve: committed}]`:                      "none to resolve",
		`- {do: repeat, expect: allow}`:                        "no request to repeat",
		`- {call: rm, route: rest, expect: allow}`:             "needs a path",
		`- {call: rm, route: rest, path: /x, expect: allow}`:   "check its routes",
		`- {call: rm, route: call, path: /raw, expect: allow}`: "check its routes",

		`- {call: rm, expect: allow}`:                                     "allow",
		`- {call: rm, expect: denied_tool}`:                               "code denied_tool",
		`- {call: rm, expect: {policy: approval}}`:                        "policy approval",
		`- {call: rm, expect: {stage: offer}}`:                            "stage offer",
		`- {call: rm, expect: {effect: none}}`:                            "effect none",
		`- {call: rm, expect: {shadow: block}}`:                           "shadow block",
		`- {call: rm, expect: {message: sorry}}`:                          `"sorry"`,
		`- {list: [look, rm], expect: {hidden: []}}`:                      "hidden none",
		`- {propose: look, arguments: {q: odd}, expect: blocked_pattern}`: "a refusal",
	} {
		results := run(t, besideShop(t, cases)).Results
		if len(results) != 1 || results[0].Failure == nil {
			t.Errorf("%s: want one failure, got %+v", cases, results)
		} else if f := results[0].Failure; !strings.Contains(f.Problem+f.Expected, want) {
			t.Errorf("%s: want %q in %+v", cases, want, f)
		}
	}
}

func TestNothingInAFileIsIgnored(t *testing.T) {
	for cases, want := range map[string]string{
		`- {call: a, expcet: allow}`:                  `:1:13: unknown key "expcet"; did you mean "expect"?`,
		`- {call: a, expect: denied_tools}`:           `did you mean "denied_tool"?`,
		`- {call: a, expect: {code: denied_tools}}`:   `did you mean "denied_tool"?`,
		`- {call: a, expect: {verdict: denied_tool}}`: `unknown verdict`,
		`- aprove`:                                            `unknown value "aprove"; did you mean "approve"?`,
		`- steps: [aprove]`:                                   `unknown value "aprove"; did you mean "approve"?`,
		`- {expect: allow}`:                                   "does nothing",
		`- {call: a, offer: b}`:                               "call has no meaning beside offer",
		`- {steps: [approve], expect: allow}`:                 "expect has no meaning beside steps",
		`- {do: approve, expect: allow}`:                      "expect has no meaning beside approve",
		`- {call: a, result: 1, error: failed}`:               "two answers",
		`- {call: a, result: 1, status: 500}`:                 "describes a response",
		`- {call: a, response: x, status: 5}`:                 "from 200 to 599",
		`- {call: a, arguments: }`:                            "arguments has no value",
		`- {call: a, times: 0}`:                               "times must be",
		`- {times: 101, steps: [{call: a, times: 100}]}`:      "times must be",
		`- {call: a, now: 01/02/2030}`:                        "now must be",
		`- {call: a, path: mcp}`:                              "starts with /",
		`- {file: missing.json}`:                              "missing.json",
		`- {offer: [7]}`:                                      "a name or a definition",
		`- {offer: "stored:prompt"}`:                          "write the request as body",
		`- {propose: "builtin:bash"}`:                         "a function's name",
		`- {call: a, caller: {claims: [a]}}`:                  "claims must be a mapping",
		`- {call: a, caller: {id: anonymous, scopes: [pay]}}`: "give it an id",
		`unreachable: [declared_tool]`:                        `did you mean "declared_tools"?`,
		`unreachable: [pattern look]`:                         "several rules",
	} {
		if _, err := Find(besideShop(t, cases)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", cases, want, err)
		}
	}
}

func TestEveryCodeCanBeExpected(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "../../../policy/decision/code.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	var declared []string
	for node := range ast.Preorder(file) {
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING && !strings.Contains(literal.Value, "/") {
			declared = append(declared, strings.Trim(literal.Value, `"`))
		}
	}
	if setOf(declared) != setOf(codes) {
		t.Errorf("package decision has %v, and codes has %v", declared, codes)
	}
}
