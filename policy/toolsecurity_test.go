package policy_test

import (
	"fmt"
	"strings"
	"testing"
)

// where is the outcome with the first finding's pointer.
func where(t *testing.T, pack, body string) string {
	t.Helper()
	d := post(engineFor(t, pack), body)
	if len(d.Findings) == 0 {
		return outcome(d)
	}
	return strings.TrimSpace(outcome(d) + " " + d.Findings[0].Path)
}

func TestBlockedPatterns(t *testing.T) {
	const pack = "policy: {tool-security: {blocked_patterns: ['PRIVATE KEY', 'tools/']}}"
	for body, want := range map[string]string{
		`{"messages":[{"content":"a private key"}]}`:                         "allow",
		`{"messages":[{},{"a/b":["x,\"","my PRIVATE KEY"]}]}`:                "blocked_pattern /messages/1/a~1b/1",
		`{"input":"\u0050RIVATE\u0020KEY"}`:                                  "blocked_pattern /input",
		`{"metadata":{"a":1,"PRIVATE KEY":1}}`:                               "blocked_pattern /metadata",
		`{"input":[{"arguments":"{\"a\":\"\\u0050RIVATE KEY\"}"}]}`:          "blocked_pattern /input/0/arguments",
		`{"name":"a","arguments":{},"messages":[{"content":"PRIVATE KEY"}]}`: "blocked_pattern /messages/0/content",
		`{"name":"a","arguments":"{\"b\":\"\\u0050RIVATE KEY\"}"}`:           "blocked_pattern /b",
		`{"name":"a","arguments":"{'b':'\\u0050RIVATE KEY'}"}`:               "invalid_arguments",
		mcpCall("a", `{"b":["\u0050RIVATE KEY"]}`):                           "blocked_pattern /b/0",
		mcpCall("a", `{},"_meta":{"a":"PRIVATE KEY"}`):                       "blocked_pattern /params/_meta/a",
		"[" + mcpCall("a", "{}") + `,{"params":{"name":"PRIVATE KEY"}}]`:     "blocked_pattern /1/params/name",
		`{"input":"\n[\"\\u0050RIVATE KEY\"]"}`:                              "blocked_pattern /input",
		mcpCall("a", `{"b":"fine"}`):                                         "allow",
	} {
		if got := where(t, pack, body); got != want {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
		if text := fmt.Sprint(post(engineFor(t, pack), body).Findings); strings.Contains(text, "RIVATE") {
			t.Errorf("%s: the findings quote it: %s", body, text)
		}
	}
}

func TestArgumentRules(t *testing.T) {
	for _, c := range []struct{ fields, arguments, want string }{
		{"", `{"a":{"b":"DROP  table x"}}`, "blocked_pattern /a/b"},
		{"", `{"drop table":1}`, "allow"},
		{"", `{"files":{"drop table":1}}`, "blocked_pattern /files"},
		{"query", `{"query":"dr\u006fp table"}`, "blocked_pattern /query"},
		{"query", `{"query":["drop","table"]}`, "blocked_pattern /query"},
		{"query", `{"query":" [\"dr\\u006fp\",\"table\"]"}`, "blocked_pattern /query"},
		{"query", `{"query":1234}`, "blocked_pattern /query"},
		{"query", `{"query":"select","note":"drop table","env":{"QUERY":""}}`, "allow"},
		{"query", `{"Query":"drop table"}`, "ambiguous_body"},
		{"query", `{"query":"drop table","query":"select"}`, "ambiguous_body"},
		{"query", `"{\"query\":\"drop table\"}"`, "invalid_arguments"},
		{"steps.#.sql", `{"steps":[{},{"sql":"drop table"}]}`, "blocked_pattern /steps/1/sql"},
		{"steps.#.sql", `{"steps":{"sql":"drop table"}}`, "blocked_pattern /steps/sql"},
		{"steps.#.sql", `{"steps":"[{\"sql\":\"drop table\"}]"}`, "ambiguous_body"},
		{"steps.sql", `{"steps":[{"sql":"drop table"}]}`, "blocked_pattern /steps/0/sql"},
		{"steps.#", `{"steps":["drop","table"]}`, "blocked_pattern /steps"},
		{"steps.0", `{"steps":["select","drop table"]}`, "allow"},
		{`'a\.b'`, `{"a.b":"drop table"}`, "blocked_pattern /a.b"},
		{`'steps.#(live==true)#.sql'`, `{"steps":[{"live":true,"sql":"drop table"}]}`, "blocked_pattern /steps"},
		{`'steps.#(live==true)#.sql'`, `{"steps":[{"live":false,"sql":"drop table"}]}`, "allow"},
		{`'steps.#(live==true)#.sql'`, `{"steps":[{"Live":true,"sql":"drop table"}]}`, "ambiguous_body"},
	} {
		pack := `policy: {tool-security: {rules: [{tools: [sql, "s*"], fields: [` + c.fields + `], pattern: '(?i)drop\s+table|^1234$'}]}}`
		if got := where(t, pack, mcpCall("sql", c.arguments)); got != c.want {
			t.Errorf("%s in %s: got %s, want %s", c.fields, c.arguments, got, c.want)
		}
		if n := len(post(engineFor(t, pack), mcpCall("sql", c.arguments)).Findings); n > 1 {
			t.Errorf("%s: %d findings from one rule", c.arguments, n)
		}
		expect(t, post(engineFor(t, pack), mcpCall("other", `{"query":"drop table"}`)), "allow")
	}
}

func TestRulesThatDoNotCompile(t *testing.T) {
	security := func(rule string) string { return "policy: {tool-security: {rules: [" + rule + "]}}" }
	access := func(entry string) string { return "policy: {tool-access: {tools: {a: {" + entry + "}}}}" }
	expectProblems(t, map[string]string{
		security("{pattern: '(?=a)'}"):                          "pack.yaml:1:44: the pattern is not RE2",
		security(`{pattern: "\brm\b"}`):                         "is a backspace",
		security("{tools: [a]}"):                                `needs the key "pattern"`,
		security("{pattern: a, fields: ['to[0]']}"):             "a field is a gjson path",
		security("{pattern: a, tools: ['builtin:web_search']}"): "the vendor runs",
		access("require: caller.idd == 'a'"):                    "pack.yaml:1:45: the condition, at its column 7: undeclared reference",
		access("require: size(tool)"):                           "must be true or false",
		access("require: args.a =="):                            "Syntax error",
		access("recipients: {fields: [to], domains: ['*a.b']}"): "a domain is example.org",
		access("recipients: {fields: [], domains: [a.b]}"):      "recipients needs fields",

		"exceptions: [{policy: tool-acces, tools: [a]}]" + denyAll:                        `did you mean "tool-access"`,
		"exceptions: [{policy: tool-access}]" + denyAll:                                   "needs tools or callers",
		"exceptions: [{policy: tool-access, tools: [a], until: 01/02/2030}]" + denyAll:    "until must be a date",
		"routes: [{path: /a, api: rest}]" + denyAll:                                       "names its tool once",
		"routes: [{path: '/{id}/{tool}', api: rest}]" + denyAll:                           "the only placeholder",
		"identity: {jwt: {issuer: a, audience: b, jwks: 'http://keys.test/k'}}" + denyAll: "use https://",
		"identity: {jwt: {issuer: a, audience: b, jwks: absent.json}}" + denyAll:          "absent.json",
	})
}
