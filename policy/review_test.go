package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/policy"
)

const reviewedTools = `policy:
  tool-validation:
    declared_tools: [send, sql, "docs_*"]
    schemas:
      send: {properties: {to: {items: {properties: {email: {}}}}, meta: {type: object}, id: {}}}
      docs_get: {additionalProperties: {type: string}, properties: {id: {}}}
`

func TestWhatIsLegalButProbablyWrongIsWarnedOf(t *testing.T) {
	security := func(rule string) string { return "  tool-security: {rules: [{" + rule + "}]}" }
	for rest, want := range map[string]string{
		security(`tools: ["mail_*"], pattern: x`):                                                 `"mail_*" is no declared tool`,
		security(`tools: ["*_delete", docs_put, "s*"], pattern: x`):                               "",
		security(`pattern: '(?m)a$\n^b|(^|;)rm( |$)'`):                                            "",
		security(`tools: [send], fields: [too], pattern: x`):                                      `the schema of send has no argument "too"`,
		security(`tools: [send], fields: [to.#.mail], pattern: x`):                                `no argument "to.#.mail"`,
		security(`tools: [send], fields: [to.email, meta.a.b], pattern: x`):                       "",
		security(`tools: [send, sql, docs_get], fields: [q], pattern: x`):                         "",
		"  tool-access: {tools: {send: {require: size(args.too) < 9}}}":                           `no argument "too"`,
		"  idempotency: {tools: {send: {key: ID}}}":                                               `no argument "ID"`,
		"  approval: {tools: {mail: {}}}":                                                         `"mail" is no declared tool`,
		"  approval: {tools: {mail: {}}}\nexceptions: [{policy: tool-validation, tools: [mail]}]": "",
		"exceptions: [{policy: tool-security, tools: [sql], until: 2020-01-01}]":                  "has expired",
	} {
		packs, err := policy.Load(writeFiles(t, "pack.yaml", reviewedTools+"  argument-validation: {}\n"+rest))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(packs[0].Warnings(), "\n"); !strings.Contains(got, want) || len(packs[0].Warnings()) != min(1, len(want)) {
			t.Errorf("%s\nwarns of %q, want %q", rest, got, want)
		}
	}
}

func TestARuleIsReachedByItsOwnFindings(t *testing.T) {
	engine := engineFor(t, reviewedTools+`  argument-validation: {}
  tool-security:
    rules:
      [{tools: [sql], pattern: drop}, {tools: [sql], pattern: truncate}]
exceptions:
  - {policy: tool-security, tools: [sql]}`)
	d := post(engine, mcpCall("sql", `{"q":"drop"}`))
	var got []string
	for _, rule := range (*pack.Pack)(engine.Packs()[0]).Rules() {
		got = append(got, fmt.Sprint(rule.Place, " ", rule.About, " ", rule.ReachedBy(&d)))
	}
	want := "pack.yaml:3 declared_tools false; pack.yaml:5 schema of send false; pack.yaml:6 schema of docs_get false; " +
		"pack.yaml:10 pattern sql true; pack.yaml:10 pattern sql false; pack.yaml:12 exception sql true"
	if strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
}

func TestARuleIsJudgedByWhatGetsPastTheNames(t *testing.T) {
	for names, warnings := range map[string]int{`declared_tools: ["*"]`: 1, `declared_tools: [a], mode: shadow`: 0} {
		pack := "policy: {tool-validation: {" + names + `}, tool-security: {rules: [{tools: ["builtin:bash"], pattern: rm}]}}`
		if got := engineFor(t, pack).Packs()[0].Warnings(); len(got) != warnings {
			t.Errorf("%s: %q", names, got)
		}
	}
}
