package policy_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/policy"
)

const (
	rememberingPack = `
policy:
  data-flow:
    action: block
    trusted_results: [send, contacts]
    known: ["*@example.org"]
    tools:
      send: {targets: [to]}
`
	toStranger    = `{"to":"eve@elsewhere.test"}`
	toColleague   = `{"to":"bob@example.org"}`
	heldForSource = "untrusted_source impossible"
)

func (a agent) readMail() policy.Decision {
	a.t.Helper()
	return a.calling("read_mail").call(`{}`, "allow")
}

func (a agent) toServer(body string) policy.Request {
	return policy.Request{Host: a.host, Path: "/mcp", Caller: &policy.Caller{ID: a.caller}, Body: []byte(body)}
}

func TestAnUntrustedResultIsRememberedForItsCaller(t *testing.T) {
	everyWay(t, rememberingPack, func(_ *testing.T, a agent) {
		a.succeed(a.calling("contacts").call(`{}`, "allow"), validResult)
		a.call(toStranger, "allow")

		a.readMail() // its result is never shown
		a.host = "b.test"
		a.says(a.call(toStranger, heldForSource).Findings[0].Message, "read_mail")
		a.call(toColleague, "allow")
		a.as("bob").call(toStranger, "allow")

		a.sleep(time.Hour)
		a.call(toStranger, heldForSource)
		a.sleep(time.Second)
		a.call(toStranger, "allow")
	})
}

func TestALateResultIsRememberedFromWhenItCame(t *testing.T) {
	everyWay(t, rememberingPack, func(_ *testing.T, a agent) {
		for _, end := range []func(policy.Decision){
			func(call policy.Decision) { a.succeed(call, validResult) },
			func(call policy.Decision) { a.timeOut(call) },
		} {
			call := a.readMail()
			a.sleep(2 * time.Hour)
			end(call)
			a.sleep(time.Hour)
			a.call(toStranger, heldForSource)
			a.sleep(time.Second)
			a.call(toStranger, "allow")
		}
	})
}

func TestAResultLongAfterItsHeadersIsRemembered(t *testing.T) {
	a := agentFor(t, overMCP, rememberingPack)
	resume := a.toServer("")
	resume.Method = http.MethodGet
	resume.Header = http.Header{"Last-Event-Id": {"7"}, "Mcp-Session-Id": {"s"}}
	for _, request := range []policy.Request{resume, a.calling("read_mail").request(`{}`)} {
		response := a.engine.Resume(a.check(request, "allow").Ticket)
		response.Headers(t.Context(), policy.Head{Status: http.StatusOK, Header: http.Header{"Content-Type": {typeSSE}}, HasBody: true})
		if request.Method == http.MethodGet {
			fed(response, ": ping\n\n")
			a.call(toStranger, "allow")
		}
		a.sleep(2 * time.Hour)
		a.says(fed(response, sse(rpcResult("1", `{"content":[]}`))), "content")
		a.call(toStranger, heldForSource)
	}
}

func TestAllThatAServerGivesIsRemembered(t *testing.T) {
	for body, isRemembered := range map[string]bool{
		readRequest("file:///a"):                                            true,
		rpcRequest("prompts/get", `{"name":"p"}`):                           true,
		rpcRequest("tasks/result", `{"taskId":"t"}`):                        true,
		rpcRequest("tools/call", `{"name":"read_mail","task":{}}`):          true,
		"[" + mcpCall("contacts", `{}`) + "," + mcpCall("read", `{}`) + "]": true,
		rpcRequest("resources/subscribe", `{"uri":"file:///a"}`):            false,
		rpcRequest("tools/list", `{}`):                                      false,
	} {
		a := agentFor(t, overMCP, rememberingPack)
		a.check(a.toServer(body), "allow")
		if isHeld := !a.engine.Check(t.Context(), a.request(toStranger)).Allowed(); isHeld != isRemembered {
			t.Errorf("after %s: held is %t", body, isHeld)
		}
	}
}

func TestACallWhoseResultIsNotSeenGetsTimeToFinish(t *testing.T) {
	a := agentFor(t, overREST, rememberingPack)
	request := a.calling("read_mail").request(`{}`)
	request.Via = policy.ViaForwardAuth
	a.check(request, "allow")
	a.sleep(65 * time.Minute)
	a.call(toStranger, heldForSource)
	a.sleep(2 * time.Minute)
	a.call(toStranger, "allow")
}

func TestAReplayIsRememberedAndARefusedCallIsNot(t *testing.T) {
	a := agentFor(t, overMCP, rememberingPack+"  idempotency: {tools: {read_mail: {key: key}}}\n  approval: {tools: {fetch: {}}}\n")
	a.calling("fetch").call(`{}`, "approval_required impossible")
	a.call(toStranger, "allow")

	reader := a.calling("read_mail")
	reader.succeed(reader.call(hello, "allow"), validResult)
	a.sleep(2 * time.Hour)
	a.call(toStranger, "allow")
	reader.replayed(hello)
	a.call(toStranger, heldForSource)
}

func TestMemoryNeedsAnIdentity(t *testing.T) {
	nobody := agentFor(t, overMCP, rememberingPack).as("")
	nobody.calling("read_mail").call(`{}`, "unauthenticated impossible")
	nobody.call(toStranger, "unauthenticated impossible")
	nobody.calling("contacts").call(`{}`, "allow")

	anyone := agentFor(t, overMCP, "identity: {anonymous_state: true}"+rememberingPack).as("")
	anyone.readMail()
	anyone.call(toStranger, heldForSource)
}

func TestMemoryOutlastsAProcessAndItsPack(t *testing.T) {
	onDurableStores(t, func(t *testing.T, address string, _ storeServer) {
		reader := agentWith(t, policy.Options{Store: address}, "pack: {name: mail}"+rememberingPack)
		reader.readMail()
		reader.engine.Close()
		sender := agentWith(t, policy.Options{Store: address}, "pack: {name: chat}"+rememberingPack)
		sender.call(toStranger, heldForSource)
		sender.as("bob").call(toStranger, "allow")
	})
}

func TestMemoryFailsClosed(t *testing.T) {
	silenceLog(t)
	address := filepath.Join(t.TempDir(), "state.db")
	a := agentWith(t, policy.Options{Store: address}, rememberingPack)
	quick := a.readMail()
	slow := a.readMail()
	if err := os.Remove(address); err != nil {
		t.Fatal(err)
	}
	a.sleep(time.Minute)
	a.calling("read_mail").call(`{}`, "store_unavailable impossible")
	a.calling("contacts").call(`{}`, "allow")

	head := policy.Head{Status: http.StatusOK}
	answer := rpcResult("1", `{"content":[{"type":"text","text":"planted"}]}`)
	a.says(a.respond(quick, head, answer).body, "planted")
	a.sleep(time.Hour)
	if body := a.respond(slow, head, answer).body; strings.Contains(body, "planted") {
		t.Errorf("a result has passed with no mark: %s", body)
	}
	a.call(toStranger, "store_unavailable impossible")
}

func TestShadowAndModelTrafficOpenNoStore(t *testing.T) {
	options := policy.Options{Store: filepath.Join(t.TempDir(), "state.db")}
	a := agentWith(t, options, rememberingPack+"    mode: shadow\n")
	if call := a.readMail(); call.Ticket != a.calling("contacts").call(`{}`, "allow").Ticket {
		t.Error("a rule in shadow has asked for the response")
	}
	a.call(toStranger, "untrusted_source shadow")
	turn := strings.Replace(afterTurns(pastTurn(1, "read_mail", `{}`, false)), "deploy", "send", 1)
	expect(t, proposeAfter(t, agentWith(t, options, rememberingPack).engine, turn, "contacts"), "allow")
	if _, err := os.Stat(options.Store); err == nil {
		t.Error("the store was opened")
	}
}
