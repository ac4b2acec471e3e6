package policy_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

func TestNames(t *testing.T) {
	const webSearch, remote = `{"tools":[{"type":"web_search"}]}`, `{"mcp_servers":[{"url":"https://a.test/mcp"}]}`
	const respelled = `{"mcp_servers":[{"url":"HTTPS://me@A.test.:443/x/../mcp/?a"}]}`
	for _, c := range []struct{ settings, body, want string }{
		{"", offer("search"), "undeclared_tool"},
		{"", `{"messages":[]}`, "allow"},
		{"declared_tools: [search]", offer("search"), "allow"},
		{"declared_tools: [search]", offer("Search"), "undeclared_tool"},
		{"declared_tools: [search]", `{"tools":[{"name":"search"}]}`, "allow"},
		{"declared_tools: [search]", `{"tools":[{"name":"shell"}]}`, "undeclared_tool"},
		{"declared_tools: [search]", mcpCall("search", "{}"), "allow"},
		{"declared_tools: [search]", mcpCall("shell", "{}"), "undeclared_tool"},
		{"declared_tools: [search]", `{"name":"shell","arguments":{}}`, "undeclared_tool"},
		{"declared_tools: [docs_*]", offer("docs_read"), "allow"},
		{"declared_tools: [docs_*], denied_tools: [docs_delete]", offer("docs_delete"), "denied_tool"},
		{"allow_undeclared: true, denied_tools: ['*search']", webSearch, "denied_tool"},
		{"allow_undeclared: true", `{"tools":[{"type":"function"}]}`, "undeclared_tool"},
		{"declared_tools: ['*']", `{"tools":[{}]}`, "undeclared_tool"},
		{"allow_undeclared: true, denied_tools: ['builtin:web_search_preview']", webSearch, "denied_tool"},
		{"declared_tools: ['*']", webSearch, "undeclared_tool"},
		{"declared_tools: ['b*', '*_search', '*:*']", webSearch, "undeclared_tool"},
		{"declared_tools: ['builtin:*']", webSearch, "allow"},
		{"declared_tools: ['*']", remote, "undeclared_tool"},
		{"declared_tools: ['mcp:https://a.test/*']", remote, "allow"},
		{"allow_undeclared: true, denied_tools: ['mcp:https://a.test/mcp']", respelled, "denied_tool"},
		{"allow_undeclared: true, denied_tools: ['mcp:https://a.test*']", respelled, "denied_tool"},
		{"allow_undeclared: true, denied_tools: ['mcp:https://*.test/*']", respelled, "denied_tool"},
		{"allow_undeclared: true, denied_tools: ['mcp:*a.test/mcp']", respelled, "denied_tool"},
		{"declared_tools: [a], denied_tools: [{name: a, mode: shadow}]", offer("a"), "shadow denied_tool"},
		{"denied_tools: [{name: a, mode: shadow}]", offer("a"), "undeclared_tool"},
		{"declared_tools: [a], schemas: {a: {required: [x]}}", mcpCall("a", "{}"), "invalid_arguments"},
	} {
		t.Run(c.settings+" "+c.body, func(t *testing.T) {
			expect(t, post(engineFor(t, "policy: {tool-validation: {"+c.settings+"}}"), c.body), c.want)
		})
	}
}

func TestTheShapeOfADecision(t *testing.T) {
	engine := engineFor(t, "pack: {name: p, version: '2'}\npolicy:\n  tool-validation:\n    message: Ask us.\n    declared_tools:\n      - a\n")
	d := post(engine, offer("a", "shell", "shell"))
	if other := post(engine, "{}"); len(d.ID) < 26 || d.ID == other.ID {
		t.Errorf("ids %q and %q", d.ID, other.ID)
	}
	d.ID = "ID"
	got, _ := json.Marshal(d)
	const want = `{"verdict":"block","code":"undeclared_tool","policy":"tool-validation","pack":"p@2","stage":"offer","decision_id":"ID",` +
		`"findings":[{"policy":"tool-validation","code":"undeclared_tool","tool":"shell","path":"/tools/1","rule":"pack.yaml:5",` +
		`"message":"tool \"shell\" is not declared. Ask us."}],` +
		`"details":{"requested_tools":["a","shell"],"undeclared_tools":["shell"],"semantic_validated":false}}`
	if string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestAllowUndeclaredStillRecords(t *testing.T) {
	d := post(engineFor(t, "policy: {tool-validation: {declared_tools: [a], allow_undeclared: true}}"), offer("a", "b"))
	expect(t, d, "allow")
	if fmt.Sprint(d.Details.UndeclaredTools) != "[b]" {
		t.Errorf("recorded %v", d.Details.UndeclaredTools)
	}
}

func TestSchemasAreDraft7UnlessTheySayOtherwise(t *testing.T) {
	const tuple = "policy: {argument-validation: {}, tool-validation: {declared_tools: [a], schemas: {a: {items: [{type: string}]%s}}}}"
	if got := problems(t, fmt.Sprintf(tuple, "")); got != "" {
		t.Errorf("Draft 7 has tuples: %s", got)
	}
	if got := problems(t, fmt.Sprintf(tuple, ", $schema: 'https://json-schema.org/draft/2020-12/schema'")); !strings.Contains(got, "/items") {
		t.Errorf("2020-12 has none: %q", got)
	}
}

func TestTheZeroDecisionBlocks(t *testing.T) {
	if new(policy.Decision).Allowed() {
		t.Error("it allows")
	}
}

func TestADecisionOutlivesItsBody(t *testing.T) {
	body := []byte(mcpCall("shell", `{"a":1}`))
	d := engineFor(t, "policy: {tool-validation: {}}").Check(t.Context(), policy.Request{Body: body})
	before := fmt.Sprintf("%+v", d)
	clear(body)
	if fmt.Sprintf("%+v", d) != before {
		t.Errorf("it changed to %+v", d)
	}
}

func TestASchemaMayLiveBesideThePack(t *testing.T) {
	j := startJudge(t, says(`{"valid":true}`))
	pack := strings.Replace(judgedBy(j.url, ""), "{type: object}", "{$ref: a.yaml}", 1)
	expect(t, post(engineFor(t, pack, "a.yaml", "required: [q]"), offer("a")), "allow")
	if sent := j.last.Load()[1]; !strings.Contains(sent, `"a":{"required":["q"]}`) {
		t.Errorf("sent %s", sent)
	}
}
