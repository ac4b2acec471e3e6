package engine_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestABaselineThatOnlyDeniesLeavesDeclaringToThePack(t *testing.T) {
	const team = "policy: {tool-validation: {declared_tools: [shell, read]}}"
	for block, want := range map[string]string{
		"denied_tools: [shell]":                          "allow",
		"schemas: {shell: {type: object}}":               "allow",
		"denied_tools: [shell], allow_undeclared: false": "undeclared_tool company",
		"denied_tools: [shell], declared_tools: []":      "undeclared_tool company",
		"denied_tools: [shell], declared_tools: [write]": "undeclared_tool company",
		"": "undeclared_tool company",
	} {
		baseline := "policy: {tool-validation: {" + block + "}}"
		if strings.HasPrefix(block, "schemas") {
			baseline = "policy: {argument-validation: {}, tool-validation: {" + block + "}}"
		}
		c := newCompany(t)
		c.check(c.engine(baseline, team), annSends(chatPath, chatOffer("read", block)), want)
	}

	c := newCompany(t)
	const denies = "policy: {tool-validation: {denied_tools: [shell]}}"
	e := c.engine(denies, team)
	c.check(e, annSends("/mcp", rpcCall("shell", "{}")), "denied_tool company")
	c.check(e, annSends("/mcp", rpcCall("other", "{}")), "undeclared_tool team0")
	c.check(c.engine(denies, denies), annSends("/mcp", rpcCall("read", "{}")), "undeclared_tool team0")
}

func TestABaselineThatOnlyDeniesPassesOtherResourcesAndPrompts(t *testing.T) {
	c := newCompany(t)
	e := c.engine(`policy: {resource-validation: {denied_resources: ["file:///etc/*"]}, prompt-validation: {denied_prompts: [leak]}}`, allowsAll)
	for request, want := range map[string]string{
		`"resources/read","params":{"uri":"file:///etc/hosts"}`: "denied_resource company",
		`"resources/read","params":{"uri":"file:///docs/a"}`:    "allow",
		`"prompts/get","params":{"name":"leak"}`:                "denied_prompt company",
		`"prompts/get","params":{"name":"greet"}`:               "allow",
	} {
		c.check(e, annSends("/mcp", `{"jsonrpc":"2.0","id":1,"method":`+request+`}`), want)
	}
}

// Or an agent would offer the tool to its model, and have the whole request refused.
func TestAPacksListingHidesWhatTheBaselineDenies(t *testing.T) {
	c := newCompany(t)
	e := c.engine(deniesShell, "policy: {tool-validation: {declared_tools: [shell, read]}, tool-listing: {}}")
	answer := c.check(e, annSends("/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`), "allow")
	const listing = `{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"shell"},{"name":"read"},{"name":"other"}]}}`
	got, _ := c.respond(e, &answer, http.StatusOK, listing)
	if !strings.Contains(got, `"tools":[{"name":"read"}]`) {
		t.Errorf("the client got %s", got)
	}
}
