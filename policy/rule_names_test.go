package policy_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

// expectLoadError wants a pack to be refused, with a message that has want in it.
func expectLoadError(t *testing.T, pack, want string) {
	t.Helper()
	_, err := policy.Load(filepath.Join(writeFiles(t, "pack.yaml", pack), "pack.yaml"))
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s\n got: %v\nwant: %s", pack, err, want)
	}
}

func TestANameInAnotherProductsSyntaxIsAnErrorThatShowsOurs(t *testing.T) {
	for written, ours := range map[string]string{
		`^mcp__.*$`: "mcp__*", `mcp__.*`: "mcp__*", `.*`: "*", `.*_delete`: "*_delete", `drop_.+`: "drop_*",
		`drop_\w+`: "drop_*", `^shell`: "shell", `shell$`: "shell", `(?i)shell`: "shell", `/shell/i`: "shell",
		`regex:shell`: "shell", `builtin:.*`: "builtin:*", `Bash(git:*)`: "Bash", `Read(./.env)`: "Read",
		`tool_?`: "tool_*", `tool_[0-9]`: "tool_*", `drop_%`: "drop_*", `{read,write}_file`: "read_file",
		`Edit|Write`: "Edit", `(read|write)_file`: "read_file", `shell,bash`: "shell", `shell - bash`: "shell", `!shell`: "shell",
		`mcp__github`: "mcp__github__*", `mcp__my_server__`: "mcp__my_server__*", `mcp__github:*`: "mcp__github__*",
		`mcp:https://a.test/.*`: "mcp:https://a.test/*", `mcp:https://{a,b}.test/mcp`: "mcp:https://a.test/mcp",
	} {
		for _, place := range []string{
			"policy: {tool-validation: {denied_tools: ['%s']}}",
			"policy: {tool-validation: {declared_tools: ['%s']}}",
			"policy: {tool-security: {rules: [{tools: ['%s'], pattern: x}]}}",
			"policy: {tool-access: {tools: {'%s': {scopes: [a]}}}}",
			"policy: {approval: {tools: {'%s': {}}}}",
			"policy: {tool-validation: {}}\nexceptions: [{policy: tool-validation, tools: ['%s']}]",
		} {
			expectLoadError(t, fmt.Sprintf(place, written), fmt.Sprintf("as in %q", ours))
		}
	}
}

func TestRealNamesLoadAndMatch(t *testing.T) {
	for written, name := range map[string]string{
		"github.*": "github.search", "mcp__db__drop": "mcp__db__drop", "mcp__db__*": "mcp__db__drop", "mcp__*": "mcp__db__drop",
		"@acme/files:read": "@acme/files:read", "Get Weather": "Get Weather", "météo": "météo", "**": "any",
		`a\|b`: "a|b", `f\(x\)`: "f(x)", `mcp\__lone`: "mcp__lone", `a\\b`: `a\b`,
	} {
		engine := engineFor(t, "policy: {tool-validation: {declared_tools: ['"+written+"']}}")
		expect(t, post(engine, offer(name)), "allow")
	}
	for _, url := range []string{"https://a.test/mcp?k=1&v=a,b", "http://[::1]:8080/mcp", "https://a.test/a%20b/c+d(1)", "https://u@[::1]/mcp"} {
		engine := engineFor(t, "policy: {tool-validation: {declared_tools: ['mcp:"+url+"']}}")
		expect(t, post(engine, `{"mcp_servers":[{"url":"`+url+`"}]}`), "allow")
	}
}

func TestAStarInAPermittedHostStaysInTheHost(t *testing.T) {
	engine := engineFor(t, "policy: {tool-validation: {declared_tools: ['mcp:https://*.example.org/*']}}")
	for url, want := range map[string]string{
		"https://tools.example.org/mcp":           "allow",
		"https://a.b.example.org/":                "allow",
		"https://other.test/.example.org/mcp":     "undeclared_tool",
		"https://other.test?.example.org/mcp":     "undeclared_tool",
		"https://other.test#.example.org/mcp":     "undeclared_tool",
		`https://other.test\\.example.org/mcp`:    "undeclared_tool",
		"https://other.test/@a.example.org/mcp":   "undeclared_tool",
		"https://a.example.org@other.test/.org/x": "undeclared_tool",
	} {
		t.Run(url, func(t *testing.T) { expect(t, post(engine, `{"mcp_servers":[{"url":"`+url+`"}]}`), want) })
	}
}

func TestSchemasApplyUnlessAWrittenChainLeavesThemOut(t *testing.T) {
	pack := func(mode, rest string) string {
		return "policy: {tool-validation: {mode: " + mode + ", declared_tools: [pay], schemas: {pay: {properties: {n: {maximum: 100}}}}}}\n" + rest
	}
	for text, want := range map[string]string{
		pack("enforce", ""): "invalid_arguments",
		pack("shadow", ""):  "shadow invalid_arguments",
		pack("enforce", "policies: {chain: [tool-validation]}"):                      "allow",
		pack("enforce", "policies: {chain: [tool-validation, argument-validation]}"): "invalid_arguments",
	} {
		engine := engineFor(t, text)
		expect(t, post(engine, mcpCall("pay", `{"n":99999}`)), want)
		expect(t, post(engine, mcpCall("pay", `{"n":99}`)), "allow")
		proposed := strings.Replace(modelCalls("pay"), `"{}"`, `"{\"n\":99999}"`, 1)
		expect(t, answered(offer("pay"), typeJSON, proposed).through(t, engine).decision, want)
		if warned := problems(t, text) != ""; warned != (want == "allow") {
			t.Errorf("%s\nwarns of %q", text, problems(t, text))
		}
	}
}

func TestARuleThatCannotTakeEffectIsAnError(t *testing.T) {
	const names = "policy:\n  tool-validation: {declared_tools: [send_mail, 'builtin:*', 'mcp:*']}\n  "
	for rule, want := range map[string]string{
		`tool-security: {rules: [{tools: [sned_mail], pattern: x}]}`:            `"sned_mail" is no declared tool, so this never applies; did you mean "send_mail"?`,
		`approval: {tools: {read_mail: {}}}`:                                    `did you mean "send_mail"?`,
		`tool-security: {rules: [{tools: [send_file], pattern: x}]}`:            `did you mean "send_mail"?`,
		`result-validation: {schemas: {sent_mail: {type: object}}}`:             `did you mean "send_mail"?`,
		`approval: {tools: {sendMail: {}}}`:                                     `did you mean "send_mail"?`,
		`approval: {tools: {send_email: {}}}`:                                   `did you mean "send_mail"?`,
		`tool-security: {rules: [{pattern: 'rm $HOME'}]}`:                       "can match nothing",
		`tool-security: {rules: [{pattern: 'a^b|[^\s\S]'}]}`:                    "can match nothing",
		`tool-security: {rules: [{pattern: "rm\n"}]}`:                           "ends in a line break",
		`tool-security: {rules: [{tools: ['builtin:web_search'], pattern: x}]}`: "the vendor runs builtin:web_search itself",
		`tool-budget: {budgets: {'mcp:https://h/*': {max_calls: 1, per: 1h}}}`:  "the vendor runs",
		`tool-access: {tools: {send_mail: {scopes: []}}}`:                       "this entry restricts nothing",
		`tool-access: {tools: {send_mail: {scopes: [“a:write”]}}}`:              `pack.yaml:3:46: the scope "\u201ca:write\u201d" has curly quotes or an invisible character; retype it`,
	} {
		expectLoadError(t, names+rule, want)
	}
	expectLoadError(t, "policy: {tool-validation: {declared_tools: ['builtin:googleSearch']}}", `this tool is read as "builtin:google_search"`)
	expectLoadError(t, "policy: {tool-validation: {semantic_validation: {endpoint: 'https://a.test'}}}", "the validator is off")
}
