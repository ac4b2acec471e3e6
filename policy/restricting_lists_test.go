package policy_test

import (
	"os"
	"testing"
)

const (
	filesNamespace = `{"input":"hi","tools":[{"type":"namespace","name":"mcp__files","tools":[{"type":"function","name":"write_file"}]}]}`
	filesCall      = `{"output":[{"type":"function_call","namespace":"mcp__files","name":"write_file","arguments":"{\"file_path\":\"a\"}"}]}`
)

func TestEveryListThatRestrictsKnowsAToolsOtherNames(t *testing.T) {
	const (
		search = `{"tools":[{"type":"web_search_preview"}]}`
		remote = `{"mcp_servers":[{"url":"https://A.test:443/mcp/"}]}`
		bash   = `{"tools":[{"type":"bash_20250124","name":"bash"}]}`
	)
	for _, c := range [][3]string{
		{"tool-validation: {allow_undeclared: true, denied_tools: [web_search_preview]}", search, "denied_tool"},
		{"tool-validation: {allow_undeclared: true, denied_tools: ['builtin:web_search_pre*']}", search, "denied_tool"},
		{"tool-validation: {allow_undeclared: true, denied_tools: ['bash_2025*']}", bash, "denied_tool"},
		{"tool-validation: {declared_tools: [web_search_preview]}", search, "undeclared_tool"},
		{"tool-access: {tools: {web_search: {scopes: [web]}}}", search, "unauthenticated"},
		{"tool-access: {tools: {'mcp:https://a.test/mcp': {scopes: [web]}}}", remote, "unauthenticated"},
		{"tool-validation: {allow_undeclared: true, denied_tools: ['mcp__*']}", filesNamespace, "denied_tool"},
		{"tool-validation: {allow_undeclared: true, denied_tools: [write_file]}", filesNamespace, "denied_tool"},
		{"tool-validation: {declared_tools: [write_file]}", filesNamespace, "undeclared_tool"},
	} {
		t.Run(c[0], func(t *testing.T) { expect(t, post(engineFor(t, "policy: {"+c[0]+"}"), c[1]), c[2]) })
	}
	bare := engineFor(t, "policy: {tool-security: {rules: [{tools: [write_file], pattern: a}]}}")
	expect(t, answered(filesNamespace, typeJSON, filesCall).through(t, bare).decision, "blocked_pattern")
}

func TestTheCodingAgentPackTellsAServersToolFromTheAgentsOwn(t *testing.T) {
	pack, err := os.ReadFile("../examples/coding-agent/pack.yaml")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, answered(filesNamespace, typeJSON, filesCall).through(t, engineFor(t, string(pack))).decision, "undeclared_tool")
}
