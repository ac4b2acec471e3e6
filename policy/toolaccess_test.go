package policy_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/policy"
)

func postAs(t *testing.T, engine *policy.Engine, caller policy.Caller, body string) policy.Decision {
	t.Helper()
	return engine.Check(t.Context(), policy.Request{Path: "/mcp", Body: []byte(body), Caller: &caller})
}

func TestScopes(t *testing.T) {
	engine := engineFor(t, `
identity: {grants: {"group:editors": [send], anonymous: [send, use]}}
policy: {tool-access: {tools: {send: {scopes: [send]}, "s*": {scopes: [use]}}}}`)
	for _, c := range []struct {
		caller policy.Caller
		want   string
	}{
		{policy.Caller{ID: "a", Scopes: []string{"send", "use"}}, "allow"},
		{policy.Caller{ID: "a", Scopes: []string{"use"}, Groups: []string{"editors"}}, "allow"},
		{policy.Caller{ID: "group:editors", Scopes: []string{"use"}}, "missing_scope"},
		{policy.Caller{ID: "a", Scopes: []string{"send"}}, "missing_scope"},
		{policy.Caller{}, "unauthenticated"},
	} {
		expect(t, postAs(t, engine, c.caller, mcpCall("send", "{}")), c.want)
		expect(t, postAs(t, engine, c.caller, offer("other", "send")), c.want)
		expect(t, postAs(t, engine, c.caller, offer("other")), "allow")
	}
	d := postAs(t, engine, policy.Caller{ID: "a", Scopes: []string{"use"}}, mcpCall("send", "{}"))
	if got := fmt.Sprint(d.Caller, d.Details.RequiredScopes, d.Details.GrantedScopes, d.Effect); got != "a[send use] [use]impossible" {
		t.Errorf("got %s", got)
	}
}

func TestRecipients(t *testing.T) {
	engine := engineFor(t, `policy: {tool-access: {tools: {send: {recipients: {fields: [to, cc.#.email], domains: [example.org, "*.Desk.test"]}}}}}`)
	for want, addresses := range map[string][]string{
		"allow": {
			"editor@example.org", "Editor@EXAMPLE.org", "o'brien+news@a.b.desk.test", "zoë@example.org", " a@example.org ",
			`"Doe, Jo" <jo@example.org>`, "Zoë <z@example.org>", "z@example.org <z@example.org>", `"jo@example.org" <jo@example.org>`, "",
		},
		"recipient_not_allowed": {
			"editor@example.org.evil.test", "editor@evilexample.org", "editor@a.example.org", "a@desk.test", "a@evildesk.test",
			`"editor@example.org"@evil.test`, `"a@evil.test"@example.org`, "a@evil.test@example.org",
			`"editor@example.org" <a@evil.test>`, `"a@evil.test" <editor@example.org>`, "a@example.org (b@evil.test)",
			"a@example.org, b@evil.test", "a@example.org;b@evil.test", "a@example.org b@evil.test", "g: b@evil.test, a@example.org;",
			"editor@ex\u0430mple.org", "a@x.des\u212A.test", "a@evil.test\uFF0Edesk.test", "a@evil.test/.desk.test",
			"a%evil.test@example.org", "evil.test!a@example.org", "=?utf-8?q?a=40evil.test?=@example.org",
			"=?utf-8?q?a=40evil.test?= <a@example.org>", "a@example.org\r\nBcc: b", "a@[127.0.0.1]",
			"<a@example.org> (,b@evil.test,)", "=?utf-8?q?a=40example.org?= <a@example.org> (,b@evil.test,)", "example.org",
		},
	} {
		for _, address := range addresses {
			quoted := strconv.Quote(address)
			for _, arguments := range []string{`{"to":%s}`, `{"to":["a@example.org",[%s]]}`, `{"cc":[{"email":%s}]}`} {
				if got := outcome(post(engine, mcpCall("send", fmt.Sprintf(arguments, quoted)))); got != want {
					t.Errorf("%s in %s: got %s", quoted, arguments, got)
				}
			}
		}
	}
	for arguments, want := range map[string]string{
		`{}`: "allow", `{"to":null}`: "allow", `{"to":{"email":"a@evil.test"}}`: "recipient_not_allowed",
		`["a@evil.test"]`: "recipient_not_allowed", `{"cc":["a@evil.test"]}`: "recipient_not_allowed",
		`{"to":"a@example.org","TO":"a@evil.test"}`: "ambiguous_body",
	} {
		expect(t, post(engine, mcpCall("send", arguments)), want)
	}
}

func TestConditions(t *testing.T) {
	caller := policy.Caller{ID: "ann", Groups: []string{"dba"}, Claims: map[string]any{"tenant": "t1"}}
	many := `{"a":[` + strings.Repeat("1,", 2000) + `1]}`
	for _, c := range []struct{ condition, arguments, want string }{
		{"size(args.to) <= 2", `{"to":[1,2]}`, "allow"},
		{"size(args.to) <= 2", `{"to":[1,2,3]}`, "condition_failed"},
		{"size(args.to) <= 2", `{}`, "condition_failed"},
		{"args.n < 100", `{"n":99.5}`, "allow"},
		{"args.n < 100", `{"n":1e999}`, "condition_failed"},
		{"args.n < 100", `{"n":"hush"}`, "condition_failed"},
		{"args.n == 9007199254740993", `{"n":9007199254740992}`, "condition_failed"},
		{"args.yes", `{"yes":"true"}`, "condition_failed"},
		{"args[args.key]", `{"key":"hush"}`, "condition_failed"},
		{"args.t == caller.claims.tenant && 'dba' in caller.groups && caller.id == 'ann'", `{"t":"t1"}`, "allow"},
		{"tool.upperAscii() == 'A' && [2, 1].sort()[0] == 1 && now > timestamp('2020-01-01T00:00:00Z')", `{}`, "allow"},
		{"!has(args.force)", `{"Force":true}`, "ambiguous_body"},
		{"!('force' in args)", `{"Force":true}`, "ambiguous_body"},
		{"args.steps.all(s, !s.?force.orValue(false))", `{"steps":[{"Force":true}]}`, "ambiguous_body"},
		{"args.steps.all(s, !s.?force.orValue(false))", `{"steps":[{}],"Force":true}`, "allow"},
		{"args.a.distinct() == [1]", many, "allow"},
		{"args.a.all(x, args.a.all(y, x == y))", many, "condition_failed"},
	} {
		engine := engineFor(t, fmt.Sprintf("policy: {tool-access: {tools: {a: {require: %q}}}}", c.condition))
		d := postAs(t, engine, caller, mcpCall("a", c.arguments))
		if outcome(d) != c.want || strings.Contains(fmt.Sprint(d.Findings), "hush") {
			t.Errorf("%s on %.40s: got %s, want %s: %v", c.condition, c.arguments, outcome(d), c.want, d.Findings)
		}
	}
}

func TestExceptions(t *testing.T) {
	now := time.Date(2100, 1, 31, 23, 59, 0, 0, time.UTC)
	engine := engineWith(t, policy.Options{Now: func() time.Time { return now }}, "pack.yaml", `
policy:
  tool-validation: {declared_tools: [sql, shell]}
  tool-security: {rules: [{pattern: drop}]}
  tool-access: {tools: {sql: {require: "!has(args.root)"}}}
exceptions:
  - {policy: tool-security, tools: [sql], callers: ["group:dba"], until: 2100-01-31, reason: migration}
  - {policy: tool-validation, tools: ["*"], callers: [ann]}`)
	dba := policy.Caller{ID: "ann", Groups: []string{"dba"}}
	drop := `{"q":"drop"}`
	d := postAs(t, engine, dba, mcpCall("sql", drop))
	expect(t, d, "allow")
	if fmt.Sprint(d.Findings[0].Waived.Rule, " ", d.Findings[0].Waived.Reason) != "pack.yaml:7 migration" {
		t.Errorf("findings: %+v", d.Findings)
	}
	expect(t, postAs(t, engine, dba, mcpCall("sql", `{"q":"drop","root":1}`)), "condition_failed")
	expect(t, postAs(t, engine, dba, "["+mcpCall("sql", drop)+","+mcpCall("shell", drop)+"]"), "blocked_pattern")
	expect(t, postAs(t, engine, policy.Caller{ID: "bob"}, mcpCall("sql", drop)), "blocked_pattern")
	expect(t, postAs(t, engine, dba, offer("new")), "allow")
	expect(t, postAs(t, engine, dba, `{"tools":[{"type":"web_search"}]}`), "undeclared_tool")
	now = now.Add(time.Minute)
	expect(t, postAs(t, engine, dba, mcpCall("sql", drop)), "blocked_pattern")
}

func TestAWaivedNameStillGoesToTheValidator(t *testing.T) {
	pack := judgedBy(startJudge(t, says(`{"valid":false}`)).url, "") + "\nexceptions: [{policy: tool-validation, tools: [new]}]"
	expect(t, post(engineFor(t, pack), offer("new")), "semantic_rejected")
}

func TestTheChainEndsAtTheFirstPolicyThatBlocks(t *testing.T) {
	const blocks = `
policy:
  tool-validation: {declared_tools: [a], schemas: {a: {required: [x], properties: {q: {maxLength: 1}}}}}
  argument-validation: {mode: %s}
  tool-security: {rules: [{pattern: drop, mode: %s, message: Ask the data team.}]}`
	for _, c := range []struct{ head, arguments, security, want, codes string }{
		{"", "enforce", "enforce", "invalid_arguments", "ii"},
		{"policies: {chain: [tool-security, tool-validation, argument-validation]}", "enforce", "enforce", "blocked_pattern", "b"},
		{"", "shadow", "enforce", "blocked_pattern", "iib"},
		{"", "shadow", "shadow", "shadow invalid_arguments", "iib"},
		{"pack: {mode: shadow}", "enforce", "enforce", "shadow invalid_arguments", "iib"},
	} {
		d := post(engineFor(t, c.head+fmt.Sprintf(blocks, c.arguments, c.security)), mcpCall("a", `{"q":"drop"}`))
		codes := ""
		for _, finding := range d.Findings {
			codes += string(finding.Code[0])
		}
		expect(t, d, c.want)
		if codes != c.codes {
			t.Errorf("%+v: findings %+v", c, d.Findings)
		}
	}
}
