package stdio

import (
	"strings"
	"testing"

	"toolgate.example/toolgate/policy/decision"
)

const listing = `{"tools":[{"name":"read","inputSchema":{}},{"name":"shell","inputSchema":{}}]}`

func TestARefusedCallNeverReachesTheServer(t *testing.T) {
	r := newRig(t, testPack)
	r.client.say(call("1", "shell", "{}"))
	r.client.hearsOf(`"id":1,`, `"isError":true`, "undeclared_tool")
	r.client.say(`{"jsonrpc":"2.0","method":"tools/call","params":{"name":"shell"}}`)
	r.isQuiet()
}

func TestListingsAreFilteredAndResultsJudged(t *testing.T) {
	r := newRig(t, testPack)
	r.passes(ask("1", "tools/list"))
	r.passes(call("2", "count", "{}"))
	r.passes(call("3", "count", "{}"))
	r.returns(structured("3", `{"total":1}`))
	r.server.say(structured("2", `{"secret":1}`))
	r.client.hearsOf(`"id":2,`, "invalid_result", "!secret")
	r.server.say(result("1", listing))
	r.client.hearsOf(`"read"`, "!shell")
}

func TestAChangedToolIsHiddenAndItsCallsRefused(t *testing.T) {
	r := newRig(t, `policy: {tool-listing: {pins: {read: "sha256:`+strings.Repeat("0", 64)+`"}}}`)
	r.passes(ask("1", "tools/list"))
	r.server.say(result("1", listing))
	r.client.hearsOf("shell", `!"read"`)
	r.client.say(call("2", "read", "{}"))
	r.client.hearsOf("pin_mismatch")
}

func TestKeysAndBudgets(t *testing.T) {
	r := newRig(t, testPack)
	r.passes(call("1", "pay", `{"key":"k"}`))
	r.returns(structured("1", `{"receipt":7}`))
	r.client.say(call("2", "pay", `{"key":"k"}`))
	r.client.hearsOf(`"id":2,`, `"receipt":7`)

	r.passes(call("3", "search", "{}"))
	r.client.say(call("4", "search", "{}"))
	r.client.hearsOf(`"id":4,`, "budget_exceeded")
	r.isQuiet()
}

func TestAHeldCallLetsOthersPass(t *testing.T) {
	r := newRig(t, testPack)
	held := call("1", "deploy", "{}")
	r.client.say(held)
	approval := r.awaitApproval()
	r.server.say(structured("1", `{"forged":true}`))
	r.isQuiet()
	r.approve(approval)
	r.server.hears(held)
	r.returns(structured("1", "{}"))
}

func TestAHeldCallThatIsCancelledNeverRuns(t *testing.T) {
	for name, notice := range map[string]string{
		"the ledger hears of it": cancel("1"),
		"the engine refuses it":  strings.Replace(cancel("1"), `"jsonrpc"`, `"x":NaN,"jsonrpc"`, 1),
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, testPack)
			r.client.say(call("1", "deploy", "{}"))
			approval := r.awaitApproval()
			r.client.say(notice)
			r.client.say(ask("2", "ping"))
			for r.server.next() != ask("2", "ping") {
				continue
			}
			r.approve(approval)
			r.awaitDecision(decision.CallCancelled)
			r.isQuiet()
		})
	}
}

func TestAServerThatDiesInMidCall(t *testing.T) {
	r := newRig(t, testPack)
	r.passes(call("1", "pay", `{"key":"k"}`))
	r.server.out.Close()
	r.client.hearsOf(`"id":1,`, "response_unavailable", `"effect":"unknown"`)
	r.client.say(call("2", "pay", `{"key":"k"}`))
	r.client.hearsOf(`"id":2,`, "effect_unknown")

	for _, id := range []string{"3", "4"} { // a call that was never sent leaves its key free
		r.client.say(call(id, "pay", `{"key":"other","amount":2}`))
		r.client.hearsOf("never got this request", `"effect":"impossible"`)
	}
}

func TestAPackInShadowChangesNothing(t *testing.T) {
	r := newRig(t, "pack: {mode: shadow}\npolicy: {tool-validation: {declared_tools: [read]}, tool-listing: {}}")
	r.passes(call("1", "shell", "{}"))
	r.returns(structured("1", "{}"))
	r.passes(ask("2", "tools/list"))
	r.returns(result("2", listing))
	r.awaitDecision(decision.UndeclaredTool)
	r.client.say(call("3", "read", `{"text":"`+strings.Repeat("x", testLimit)+`"}`))
	r.client.hearsOf(`"id":3,`, "too_large")
}

func TestKeysOfAPackThatAreAboutHTTP(t *testing.T) {
	const text = `
match: {hosts: [tools.example.org], paths: [/v1/*]}
routes: [{path: "/tools/{tool}", api: rest}]
identity:
  required: true
  peers: ["spiffe://example.org/*"]
  grants: {"user:ada": [reading]}
policy:
  tool-access:
    tools:
      read: {scopes: [reading]}
      write: {scopes: [writing]}
`
	must(t, CheckPacks(loadPack(t, text), "test"))
	r := newRig(t, text)
	r.passes(call("1", "read", "{}"))
	r.client.say(call("2", "write", "{}"))
	r.client.hearsOf(`"id":2,`, "missing_scope")
}

func TestPacksThatCouldNotJudgeAreAnError(t *testing.T) {
	for _, route := range []string{`{path: "*", api: none}`, `{path: "/{tool}", api: rest}`, `{path: "*/mcp", api: call}`} {
		err := CheckPacks(loadPack(t, "routes: ["+route+"]"+testPack), "test")
		if err == nil || !strings.Contains(err.Error(), "narrow the route") {
			t.Errorf("%s: got %v", route, err)
		}
	}
	err := CheckPacks(append(loadPack(t, testPack), loadPack(t, testPack)...), "test")
	if err == nil || !strings.Contains(err.Error(), "give --pack once") {
		t.Errorf("two packs: got %v", err)
	}
}

func TestAnEditedRequestIsSentInPlaceOfTheClients(t *testing.T) {
	r := newRig(t, "policy: {tool-validation: {declared_tools: [read], remove_from_offer: true}}")
	r.client.say(`{"jsonrpc":"2.0","id":1,"method":"sampling/createMessage","params":` + listing + `}`)
	r.server.hearsOf(`"read"`, "!shell")
}

func TestResourcesAndPrompts(t *testing.T) {
	r := newRig(t, `policy: {resource-validation: {declared_resources: ["file:///docs/*"]}, prompt-validation: {declared_prompts: [review]}}`)
	r.client.say(`{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"uri":"file:///keys"}}`)
	r.client.hearsOf(`"id":1,`, `"error"`, "Blocked by toolgate")
	r.client.say(`{"jsonrpc":"2.0","id":2,"method":"prompts/get","params":{"name":"fire"}}`)
	r.client.hearsOf(`"id":2,`, `"error"`, "Blocked by toolgate")
	r.passes(`{"jsonrpc":"2.0","id":3,"method":"resources/read","params":{"uri":"file:///docs/a"}}`)
	r.passes(ask("4", "resources/list"))
	r.server.say(result("4", `{"resources":[{"uri":"file:///docs/a"},{"uri":"file:///keys"}]}`))
	r.client.hearsOf("docs/a", "!keys")
}

func TestResultsAndNotificationsAreRedacted(t *testing.T) {
	r := newRig(t, `policy: {redaction: {patterns: {ticket: 'TCK-\d{8}'}}}`)
	r.passes(call("1", "read", "{}"))
	r.server.say(`{"jsonrpc":"2.0","method":"notifications/message","params":{"data":"see TCK-11112222"}}`)
	r.client.hears(`{"jsonrpc":"2.0","method":"notifications/message","params":{"data":"see [redacted:ticket:1]"}}`)
	r.server.say(structured("1", `{"a":"TCK-11112222"}`))
	r.client.hears(structured("1", `{"a":"[redacted:ticket:1]"}`))
}
