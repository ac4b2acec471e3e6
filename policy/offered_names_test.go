package policy_test

import (
	"fmt"
	"strings"
	"testing"
)

func denying(name string) string {
	return fmt.Sprintf("policy: {tool-validation: {allow_undeclared: true, denied_tools: [%q]}}", name)
}

func inNamespace(namespace string, names ...string) string {
	members := make([]string, len(names))
	for i, name := range names {
		members[i] = fmt.Sprintf(`{"type":"function","name":%q}`, name)
	}
	return fmt.Sprintf(`{"type":"namespace","name":%q,"tools":[%s]}`, namespace, strings.Join(members, ","))
}

func responsesOffer(entries ...string) string {
	return `{"model":"m","input":[{"type":"additional_tools","tools":[` + strings.Join(entries, ",") + `]}]}`
}

func TestAVendorsToolIsDeniedByAnySpellingInTheRequest(t *testing.T) {
	for entry, names := range map[string]string{
		`{"type":"web_search_preview"}`:                                         "web_search_preview web_search web_*",
		`{"type":"web_search_preview_2025_03_11"}`:                              "web_search_preview_2025_03_11 web_search_preview",
		`{"type":"text_editor_20250728","name":"str_replace_based_edit_tool"}`:  "text_editor_20250728 text_editor str_replace_based_edit_tool",
		`{"codeExecution":{}}`:                                                  "codeExecution code_execution",
		`{"type":"mcp","server_label":"docs","server_url":"https://a.example"}`: "mcp docs",
	} {
		body := `{"tools":[` + entry + `]}`
		for name := range strings.FieldsSeq(names) {
			expect(t, post(engineFor(t, denying(name)), body), "denied_tool")
			// Only its own name permits it.
			expect(t, post(engineFor(t, fmt.Sprintf("policy: {tool-validation: {declared_tools: [%q]}}", name)), body), "undeclared_tool")
		}
		expect(t, post(engineFor(t, denying("other")), body), "allow")
	}
}

func TestAnMCPNamespaceNamesItsTools(t *testing.T) {
	for _, namespace := range []string{"mcp__files", "mcp__files__"} {
		body := responsesOffer(inNamespace(namespace, "write_file"))
		for name := range strings.FieldsSeq("mcp__* mcp__files__* mcp__files__write_file write_file") {
			expect(t, post(engineFor(t, denying(name)), body), "denied_tool")
		}
		expect(t, post(engineFor(t, "policy: {tool-validation: {declared_tools: [mcp__files__write_file]}}"), body), "allow")
		expect(t, post(engineFor(t, "policy: {tool-validation: {declared_tools: [write_file]}}"), body), "undeclared_tool")
	}
	body := responsesOffer(inNamespace("crm", "find"))
	for name := range strings.FieldsSeq("find crm__find crm.*") {
		expect(t, post(engineFor(t, denying(name)), body), "denied_tool")
	}
	expect(t, post(engineFor(t, denying("mcp__*")), body), "allow")
	expect(t, post(engineFor(t, "policy: {tool-validation: {declared_tools: [find]}}"), body), "allow")
}

func TestACallWithoutItsNamespaceIsJudgedUnderTheOfferedName(t *testing.T) {
	engine := engineFor(t, `
policy:
  tool-validation:
    declared_tools: ['mcp__*']
    schemas:
      mcp__bank__pay: {type: object, properties: {amount: {maximum: 100}}}
  argument-validation: {}
`)
	many := make([]string, 900)
	for i := range many {
		many[i] = fmt.Sprint("list_pull_request_reviews_", i)
	}
	request := responsesOffer(inNamespace("mcp__github", many...), inNamespace("mcp__bank", "pay"))
	for _, namespace := range []string{"", `"namespace":"mcp__bank",`, `"namespace":"pay",`, `"namespace":"mcp__github",`} {
		for amount, want := range map[int]string{100: "allow", 101: "invalid_arguments"} {
			answer := fmt.Sprintf(`{"output":[{"type":"function_call",%s"name":"pay","arguments":"{\"amount\":%d}"}]}`, namespace, amount)
			expect(t, answered(request, typeJSON, answer).through(t, engine).decision, want)
		}
	}
}

func TestFieldsThatBringToolsAreJudged(t *testing.T) {
	for body, name := range map[string]string{
		`{"model":"m","input":"hi","multi_agent":{"enabled":true}}`:                            "builtin:multi_agent",
		`{"model":"m","name":"n","multiagent":{"type":"multiagent_20261001"}}`:                 "builtin:multi_agent",
		`{"model":"m","input":"hi","environment":"env_123"}`:                                   "builtin:environment",
		`{"id":"mine","base_environment":{"type":"remote"}}`:                                   "builtin:environment",
		`{"chatRequest":{"apiFormat":"GENERIC","tools":[{"type":"FUNCTION","name":"shell"}]}}`: "shell",
	} {
		expect(t, post(engineFor(t, "policy: {tool-validation: {declared_tools: [weather]}}"), body), "undeclared_tool")
		expect(t, post(engineFor(t, fmt.Sprintf("policy: {tool-validation: {declared_tools: [%q]}}", name)), body), "allow")
	}
}
