package policy_test

import (
	"strings"
	"testing"
)

func TestBrokenArgumentsInARequestAreReportedOnce(t *testing.T) {
	engine := engineFor(t, `policy: {tool-security: {blocked_patterns: [a], rules: [
  {pattern: b, mode: shadow}, {pattern: c, message: Unrelated.}, {pattern: d, mode: shadow}, {pattern: e, message: Unrelated too.}]}}`)
	d := post(engine, `{"name":"sql","arguments":"{\"query\":"}`)
	expect(t, d, "invalid_arguments")
	if f := d.Findings; len(f) != 2 || f[0].Shadow == f[1].Shadow || strings.Contains(f[0].Message+f[1].Message, "Unrelated") {
		t.Errorf("want one finding that blocks and one in shadow, got %+v", f)
	}
}

func TestAnExceptionForToolsWaivesNothingElse(t *testing.T) {
	engine := engineFor(t, `
policy: {tool-validation: {}, tool-security: {blocked_patterns: [hush]}}
exceptions: [{policy: tool-validation, tools: ["*"]}, {policy: tool-security, tools: ["*"]}]`)
	expect(t, post(engine, mcpCall("sql", `{"query":"hush"}`)), "allow")
	expect(t, post(engine, `{"input":"hush"}`), "blocked_pattern")
	expect(t, post(engine, `{"tools":[{"type":"function"}]}`), "undeclared_tool")
}
