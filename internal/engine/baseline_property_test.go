package engine_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/policy/decision"
)

// The parts of a generated pack. It takes one line of each list, or none.
var (
	packHeads = [][]string{
		{"pack: {mode: shadow}", "pack: {enabled: false}", "pack: {on_blocked_proposal: tool_error}", "", ""},
		{"identity: {grants: {'*': [admin]}}", "identity: {anonymous_state: true, grants: {anonymous: [admin]}}", "identity: {required: true}"},
		{
			"routes: [{path: '*', api: none}]", "routes: [{path: '/t/{tool}', api: rest}]", "routes: [{path: /mcp, api: call}]",
			"routes: [{path: /mcp, api: rest, tool: read}, {path: '/v1/*', api: rest, tool: read}, {path: '/t/*', api: rest, tool: read}]", "",
		},
		{"scripts: [exec]"},
		{"exceptions: [{policy: tool-validation, tools: ['*']}]", "exceptions: [{policy: redaction, callers: ['*']}, {policy: tool-access, tools: [pay]}]"},
	}
	packPolicies = [][]string{
		{
			"tool-validation: {declared_tools: [read, exec]}", "tool-validation: {declared_tools: [read], remove_from_offer: true}",
			"tool-validation: {declared_tools: [read, pay], enforce_at: proposal}", "tool-validation: {allow_undeclared: true, denied_tools: [shell]}",
			"tool-validation: {mode: shadow, declared_tools: [SHELL]}", "tool-validation: {declared_tools: ['*']}",
		},
		{"redaction: {detect: email}", "redaction: {detect: email, allow: ['*'], where_no_edit: report}", "redaction: {patterns: {word: forbidden}}"},
		{"tool-security: {blocked_patterns: [forbidden]}"},
		{"tool-access: {tools: {pay: {scopes: [admin]}}}"},
		{"approval: {tools: {ship: {}}}", "approval: {tools: {ship: {when: 'false'}}}"},
		{"tool-listing: {}"},
	}
)

func randomLines(r *rand.Rand, lists [][]string) []string {
	var lines []string
	for _, list := range lists {
		if r.IntN(3) > 0 {
			lines = append(lines, list[r.IntN(len(list))])
		}
	}
	return lines
}

func randomPack(r *rand.Rand) string {
	policies := append(randomLines(r, packPolicies), "tool-budget: {budgets: {unused: {max_calls: 1, per: 1h}}}")
	return strings.Join(randomLines(r, packHeads), "\n") + "\npolicy:\n  " + strings.Join(policies, "\n  ") + "\n"
}

// An exchange is a request and the response that it would get.
type exchange struct {
	request  *engine.Request
	response string
}

func randomExchange(r *rand.Rand) exchange {
	names := []string{"read", "read", "shell", "pay", "ship", "exec"}
	name := names[r.IntN(len(names))]
	text := []string{"hi", "hi", "forbidden", "bo@corp.io"}[r.IntN(4)]
	arguments := `{"input":"tools.shell({a: '` + text + `'})"}`
	x := []exchange{
		{annSends(chatPath, chatOffer(name, text)), proposalOf(name)},
		{annSends(chatPath, chatOffer("read", text)), proposalOf(name)},
		{annSends("/mcp", rpcCall(name, arguments)), `{"jsonrpc":"2.0","id":1,"result":{"content":[]}}`},
		{annSends("/t/"+name, arguments), "{}"},
		{annSends(chatPath, `{"tools":[`), "{}"},
	}[r.IntN(5)]
	x.request.Transport.Edits = r.IntN(2) == 0
	if r.IntN(4) == 0 {
		x.request.Caller = nil
	}
	return x
}

// decide returns the decision on the request or, if that is allowed, on its response.
func (c *company) decide(e *engine.Engine, x exchange) decision.Decision {
	answer := e.Check(c.t.Context(), x.request)
	if !answer.Allowed() {
		return answer.Decision
	}
	_, d := c.respond(e, &answer, 200, x.response)
	return d
}

func TestWhatABaselineRefusesAloneIsRefusedUnderAnyPack(t *testing.T) {
	r := rand.New(rand.NewPCG(20, 1))
	c := newCompany(t)
	refused := 0
	for range 100 {
		baseline := randomPack(r)
		team := randomPack(r)
		alone := c.engine("", baseline)
		joined := c.engine(baseline, team)
		for range 30 {
			x := randomExchange(r)
			want := c.decide(alone, x)
			if want.Allowed() {
				continue
			}
			refused++
			if c.decide(joined, x).Allowed() {
				t.Fatalf("baseline:\n%s\npack:\n%s\n%s %s passes, despite %+v", baseline, team, x.request.Path, x.request.Body, want.Findings)
			}
		}
	}
	if refused < 700 {
		t.Errorf("only %d exchanges were refused", refused)
	}
}

func TestABaselineWithNoRulesChangesNoVerdict(t *testing.T) {
	r := rand.New(rand.NewPCG(20, 2))
	c := newCompany(t)
	// Even with no rules, a baseline refuses what it cannot read.
	unreadable := func(f decision.Finding) bool { return f.Policy == "" && f.Code != decision.Unauthenticated }
	bare := c.engine("", allowsAll)
	for range 100 {
		team := randomPack(r)
		alone := c.engine("", team)
		joined := c.engine(allowsAll, team)
		for range 30 {
			x := randomExchange(r)
			if slices.ContainsFunc(c.decide(bare, x).Findings, unreadable) {
				continue
			}
			want := c.decide(alone, x)
			got := c.decide(joined, x)
			hidesTraffic := got.Code == decision.AmbiguousBody && strings.Contains(team, "api: rest, tool: read")
			if got.Verdict != want.Verdict && !hidesTraffic {
				t.Fatalf("pack:\n%s\n%s %s gets %+v, and alone %+v", team, x.request.Path, x.request.Body, got.Findings, want.Findings)
			}
		}
	}
}
