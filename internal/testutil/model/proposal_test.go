package model_test

import (
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

// proposing is a model's answer that asks for the call.
func proposing(api string, c call) object {
	switch api {
	case "chat":
		function := object{"name": c.tool, "arguments": plain(c.arguments())}
		return object{"choices": list{object{"message": object{"tool_calls": list{object{"type": "function", "function": function}}}}}}
	case "responses":
		return object{"output": list{object{"type": "function_call", "name": c.tool, "arguments": plain(c.arguments())}}}
	case "anthropic":
		return object{"content": list{object{"type": "tool_use", "name": c.tool, "input": c.arguments()}}}
	case "gemini":
		return object{"candidates": list{object{"content": object{"parts": list{object{"functionCall": object{"name": c.tool, "args": c.arguments()}}}}}}}
	default:
		return object{"output": object{"message": object{"content": list{object{"toolUse": object{"name": c.tool, "input": c.arguments()}}}}}}
	}
}

// holdsProposals reports whether anything that is enforced asks for responses.
func (p pack) holdsProposals() bool {
	isEnforced := func(e entry) bool { return !e.shadow }
	asks := map[string]bool{
		toolValidation:     p.atProposal || !p.allowUndeclared || slices.ContainsFunc(p.denied, isEnforced),
		argumentValidation: true,
		toolSecurity:       slices.ContainsFunc(slices.Concat(p.blocked, p.rules), isEnforced),
		toolAccess:         slices.ContainsFunc(p.guards, isEnforced),
	}
	return !p.shadow && slices.ContainsFunc(p.chain, func(name string) bool { return asks[name] && !p.shadowed[name] })
}

// trustsStoredTools reports whether a request has a stored reference, and no undeclared tool that is left for its call.
func (p pack) trustsStoredTools(r request) bool {
	isStored := func(name string) bool { return prefixOf(name) == "stored:" }
	waits := func(name string) bool { return p.atProposal && prefixOf(name) == "" && !permits(p.declared, name) }
	return slices.ContainsFunc(r.offered, isStored) && !slices.ContainsFunc(r.offered, waits)
}

func TestAProposalIsJudgedAsTheCallWouldBe(t *testing.T) {
	g := newGate(t)
	reached := map[string]int{}
	forAll(g, 60, func(d dice, p pack, requests []request) {
		for _, r := range requests {
			asked := g.decide(r)
			if r.offered == nil || r.fault != "" || !asked.Allowed() {
				continue
			}
			c := d.call()
			c.tool = either(prefixOf(r.offered[0]) == "", r.offered[0], c.tool)
			body := d.respell(proposing(r.api, c))
			response := g.Resume(asked.Ticket)
			head := policy.Head{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, HasBody: true}
			arrives := true
			if reading, _ := response.Headers(t.Context(), head); reading != policy.Pass {
				arrives = string(response.Feed(t.Context(), []byte(body), true).Body) == body
			}
			var want []string
			if p.holdsProposals() {
				judging := p
				judging.allowUndeclared = p.allowUndeclared || p.trustsStoredTools(r)
				want = judging.rule(request{caller: r.caller, calls: []call{c}}, extAuthz).blocks
			}
			if got := rulingOf(response.Decision()).blocks; !reflect.DeepEqual(got, want) || arrives != (want == nil) {
				t.Errorf("%+v, answered with %+v\n got %q, arrives: %v\nwant %q", r, c, got, arrives, want)
			}
			reached[r.api+either(arrives, " allow", " block")]++
		}
	})
	wantReached(t, reached, strings.Split("chat block,responses block,anthropic block,gemini block,bedrock block,chat allow", ","))
}
