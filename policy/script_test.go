package policy_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

const scriptsPack = `
scripts: [exec, {tool: run_code, field: code}]
identity: {anonymous_state: true}
policy:
  tool-validation:
    declared_tools: [exec, run_code, shell, stdin, patch, pay, count, typed, once, deploy, ask, 'mcp__*']
    denied_tools: [delete_repo]
    schemas:
      typed: {required: [name], properties: {name: {enum: [a]}}}
  tool-security:
    rules:
      - {tools: [shell, stdin, patch], fields: [cmd, chars, input], pattern: forbidden}
      - {tools: [ask], fields: [cmd], pattern: risky, action: ask}
  tool-access:
    tools:
      pay: {require: 'args.amount < 10'}
  tool-budget:
    budgets:
      count: {max_calls: 3, per: 1h, proposals: true}
  idempotency:
    tools:
      once: {keep: 1h}
  approval:
    tools:
      deploy: {proposals: true}
`

func scriptCall(source string) string {
	quoted, _ := json.Marshal(source)
	return mcpCall("exec", fmt.Sprintf(`{"input":%s}`, quoted))
}

func proposeScript(t *testing.T, engine *policy.Engine, source string) received {
	t.Helper()
	quoted, _ := json.Marshal(source)
	body := fmt.Sprintf(`{"object":"response","output":[{"type":"custom_tool_call","call_id":"c","name":"exec","input":%s}]}`, quoted)
	x := answered(`{"model":"m","input":"hi","tools":[{"type":"custom","name":"exec"}]}`, typeJSON, body)
	x.request.Path = "/v1/responses"
	return x.through(t, engine)
}

func TestEveryPolicyJudgesTheCallsInAScript(t *testing.T) {
	for source, want := range map[string]string{
		`text(await tools.shell({cmd: "ls"}))`:                            "allow",
		`text("forbidden tools")`:                                         "allow",
		`for (const c of ["ls", "forb" + "idden"]) tools.shell({cmd: c})`: "blocked_pattern",
		`tools.patch("forbidden")`:                                        "blocked_pattern",
		`tools.other({})`:                                                 "undeclared_tool",
		`tools.mcp__github__delete_repo({})`:                              "denied_tool",
		`tools.stdin({session_id: load("id"), chars: ""})`:                "allow",
		`tools.stdin({session_id: 1, chars: load("text")})`:               "unreadable_call",
		`tools.shell({cmd: ["sh", load("text")]})`:                        "unreadable_call",
		`tools.shell(load("arguments"))`:                                  "unreadable_call",
		`tools.mcp__a__b(load("arguments"))`:                              "allow",
		`tools.pay({amount: 5, note: load("note")})`:                      "allow",
		`tools.pay({amount: load("amount")})`:                             "unreadable_call",
		`tools.typed({name: "a", note: load("note")})`:                    "allow",
		`tools.typed({name: "b", note: load("note")})`:                    "invalid_arguments",
		`tools.typed({name: load("name")})`:                               "unreadable_call",
		`for (let i = 0; i < 3; i++) tools.count()`:                       "allow",
		`for (let i = 0; i < 4; i++) tools.count()`:                       "budget_exceeded",
		`while (load("more")) tools.count()`:                              "unreadable_call",
		`tools.deploy({to: "prod"})`:                                      "approval_required",
		`tools.deploy({to: load("to")})`:                                  "unreadable_call",
		`tools.ask({cmd: "risky"})`:                                       "approval_required",
		`while (load("more")) tools.ask({cmd: "risky"})`:                  "unreadable_call",
		`const t = tools; t.shell({cmd: "ls"})`:                           "unreadable_call",
		`tools.exec("tools.other()")`:                                     "unreadable_call",
		`tools.shell(["ls"])`:                                             "unreadable_call",
	} {
		t.Run(source, func(t *testing.T) {
			expect(t, post(engineFor(t, scriptsPack), scriptCall(source)), want)

			got := proposeScript(t, engineFor(t, scriptsPack), source)
			expect(t, got.decision, want)
			if delivered := strings.Contains(got.body, "custom_tool_call"); delivered != (want == "allow") {
				t.Errorf("the client got %s", got.body)
			}
		})
	}
}

func TestAScriptIsInItsField(t *testing.T) {
	engine := engineFor(t, scriptsPack)
	expect(t, post(engine, mcpCall("run_code", `{"code":"tools.shell({cmd: 'ls'})"}`)), "allow")
	expect(t, post(engine, mcpCall("run_code", `{"code":"tools.other()"}`)), "undeclared_tool")
	expect(t, post(engine, mcpCall("run_code", `{"code":"1","Code":"tools.other()"}`)), "ambiguous_body")
	expect(t, post(engine, mcpCall("run_code", `{"input":"tools.other()"}`)), "unreadable_call")
	expect(t, post(engine, mcpCall("run_code", `{"code":["tools.other()"]}`)), "unreadable_call")
}

func TestACallThatRunsOnceIsRefusedInAScript(t *testing.T) {
	expect(t, post(engineFor(t, scriptsPack), scriptCall(`tools.once({})`)), "unsupported_body")
}

func TestRulesThatReadEveryArgumentRefuseAnUnknownOne(t *testing.T) {
	for _, block := range []string{
		`tool-security: {blocked_patterns: [secret]}`,
		`tool-security: {rules: [{tools: [a], pattern: secret}]}`,
		`tool-security: {rules: [{tools: [a], fields: ['@values'], pattern: secret}]}`,
		`tool-access: {tools: {a: {require: 'args.all(k, args[k] != "secret")'}}}`,
		`tool-access: {tools: {a: {require: 'args.x == 1 && args != {"x": 1, "y": 2}'}}}`,
		`tool-validation: {declared_tools: [exec, a], schemas: {a: {not: {const: {x: 1, y: 2}}}}}`,
	} {
		engine := engineFor(t, "scripts: [exec]\npolicy: {"+block+"}")
		expect(t, post(engine, scriptCall(`tools.a({x: 1, y: 1})`)), "allow")
		expect(t, post(engine, scriptCall(`tools.a({x: 1, y: load("y")})`)), "unreadable_call")
	}
}

func TestAnUnreadableScriptOnlyReportsInShadow(t *testing.T) {
	engine := engineFor(t, "pack: {mode: shadow}\nscripts: [exec]\npolicy: {tool-validation: {declared_tools: [exec]}}")
	expect(t, post(engine, scriptCall(`eval("1")`)), "shadow unreadable_call")
}
