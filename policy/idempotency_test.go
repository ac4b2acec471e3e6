package policy_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/policy"
	"toolgate.example/toolgate/policy/decision"
)

func TestWhatAKeyBelongsTo(t *testing.T) {
	a := agentWith(t, policy.Options{}, keyedWith(""), "other.yaml", "match: {hosts: [other.test]}\n"+keyedWith(""))
	a.call(hello, "allow")
	a.as("bob").call(hello, "allow")
	a.calling("send_other").call(hello, "allow")
	for _, c := range []struct{ pack, host, path, want string }{
		{"other", "a.test", "/mcp", "allow"},
		{"", "b.test", "/mcp", inFlight},
		{"", "a.test", "/mcp2", inFlight},
		{"", "A.test.:8443", "/mcp", inFlight},
		{"", "a.test", "/x/..//%6dcp/?q=1", inFlight},
	} {
		request := a.request(hello)
		request.Pack = c.pack
		request.Host = c.host
		request.Path = c.path
		a.check(request, c.want)
	}

	a = a.as("carol")
	a.way = overREST
	a.call(hello, "allow")
	respelled := a.request(hello)
	respelled.Path = "/TOOLS/send/"
	a.check(respelled, inFlight)

	a = a.as("dave")
	a.way = overDispatch
	a.call(hello, "allow")
	a.host = "replica-2.test"
	a.call(hello, inFlight)
}

func TestWhichArgumentsAreTheSame(t *testing.T) {
	const first = `{"key":"k","to":["a","b"],"n":10,"big":9007199254740992,"meta":{"trace":1,"x":"é"},"rows":[{"at":1}]}`
	a := agentFor(t, overMCP, keyedWith(`ignore: [meta.trace, note, "rows.#.at"]`))
	a.call(first, "allow")
	a.call(`{ "rows":[{}], "meta": {"x":"\u00e9"}, "big":9007199254740992, "n":1.0e1, "note":"again", "to":[ "a", "b" ], "key":"k" }`, inFlight)
	for _, change := range [][2]string{
		{`"a","b"`, `"b","a"`}, {`"a","b"`, `"ab"`}, {`["a","b"]`, `{"0":"a","1":"b"}`}, {`10`, `"10"`}, {`10`, `-10`}, {`10`, `100`},
		{`992`, `993`}, {`"n"`, `"N"`}, {`"n"`, `"m":null,"n"`}, {`"n"`, `"trace":1,"n"`}, {`é`, `e`}, {`{"at":1}`, `{"at":1},{}`},
	} {
		a.call(strings.Replace(first, change[0], change[1], 1), "key_reused unknown")
	}
}

func TestACallNeedsItsKey(t *testing.T) {
	everyWay(t, keyedWith(""), func(_ *testing.T, a agent) {
		for _, arguments := range []string{`{}`, `{"key":""}`, `{"key":" "}`, `{"key":null}`, `{"key":true}`, `{"key":{"a":"b"}}`} {
			a.call(arguments, "missing_idempotency_key impossible")
		}
		a.call(`{"key":7}`, "allow")
		a.calling("read").call(`{}`, "allow")
	})
}

func TestAToolWithNoKeyIsKeyedByItsArguments(t *testing.T) {
	everyWay(t, `policy: {idempotency: {tools: {send: {ignore: [key], keep: 10m}}}}`, func(_ *testing.T, a agent) {
		a.succeed(a.call(hello, "allow"), validResult)
		a.replayed(helloAnew)
		a.call(goodbye, "allow")
		a.sleep(10 * time.Minute)
		a.call(hello, "allow")
	})
}

func TestACallWhoseResultCannotBeSeenDoesNotStart(t *testing.T) {
	a := agentFor(t, overMCP, keyedWith("")).calling("send_any")
	forwarded := a.request(hello)
	oldTransport := a.request(hello)
	forwarded.Via = policy.ViaForwardAuth
	oldTransport.Path = "/mcp?sessionId=1"
	for _, request := range []policy.Request{forwarded, oldTransport, a.request(hello + `,"task":{}`)} {
		a.check(request, "response_unavailable impossible")
	}
	a.call(hello, "allow")
}

// guarded has all three policies, with room for one call.
func guarded(settings string) string {
	return keyedWith(settings) + "  tool-budget: {budgets: {send: {max_calls: 1, per: 24h}}}\n  approval: {tools: {send: {}}}\n"
}

func (a agent) approvedCall(arguments string) policy.Decision {
	a.t.Helper()
	a.approve(a.call(arguments, waitsForPerson).ApprovalID)
	return a.call(arguments, "allow")
}

const inputGiven = `,"inputResponses":{"confirm":{"action":"accept"}}`

func (a agent) askForInput(call policy.Decision) {
	a.t.Helper()
	question := rpcResult("1", `{"resultType":"input_required","inputRequests":{"confirm":{}}}`)
	got := a.respond(call, policy.Head{Status: http.StatusOK}, question)
	a.saw(got.decision, "allow")
	a.says(got.body, question)
}

func TestAnEntryAndItsApprovalWaitForTheContinuation(t *testing.T) {
	for _, way := range []string{overMCP, overSSE} {
		a := agentFor(t, way, guarded(""))
		first := a.approvedCall(hello)
		a.call(hello+inputGiven, inFlight) // nothing has been asked yet
		a.askForInput(first)
		a.call(hello, overBudget) // a fresh call pays
		a.call(helloAnew+inputGiven, inFlight)
		a.call(goodbye+inputGiven, "key_reused unknown")
		second := a.call(hello+inputGiven, "allow")
		a.call(hello+inputGiven, inFlight)
		a.askForInput(second)
		a.sleep(10 * time.Minute) // a person fills in a form
		a.call(hello, overBudget)
		a.saw(a.succeed(a.call(hello+inputGiven, "allow"), validResult), "allow committed")
		a.says(a.replayed(hello+inputGiven), validResult)
	}
}

func TestAContinuationRunsOnce(t *testing.T) {
	a := agentFor(t, overMCP, keyedWith(""))
	a.askForInput(a.call(hello, "allow"))
	a.timeOut(a.call(hello+inputGiven, "allow"))
	a.call(hello+inputGiven, effectUnknown)

	first := a.call(numberedCall(1), "allow")
	a.askForInput(first)
	a.timeOut(first) // a second answer casts doubt on the first
	a.call(numberedCall(1)+inputGiven, effectUnknown)
}

func TestAContinuationThatWasNotAskedForNeedsItsOwnApproval(t *testing.T) {
	a := agentFor(t, overMCP, approvalWith(""))
	a.approvedCall(hello)
	a.call(hello+inputGiven, waitsForPerson)
}

func TestAnIdempotentUpstreamIsAskedAgain(t *testing.T) {
	everyWay(t, guarded("upstream_idempotent: true"), func(_ *testing.T, a agent) {
		first := a.approvedCall(hello)
		a.call(hello, inFlight)
		a.timeOut(first)
		a.call(helloAnew, effectUnknown)
		a.call(goodbye, "key_reused unknown")
		second := a.call(hello, "allow")
		a.timeOut(first) // says nothing of the second run
		a.call(hello, inFlight)
		a.saw(a.turnAway(second), "allow unknown") // the first may still have run
		a.saw(a.succeed(a.call(hello, "allow"), validResult), "allow committed")
		a.says(a.replayed(hello), validResult)
	})
}

func TestUnknownEffectsAreBounded(t *testing.T) {
	a := agentFor(t, overDispatch, keyedWith(""))
	first := a.call(hello, "allow")
	for n := range 998 {
		a.call(numberedCall(n), "allow")
	}
	a.sleep(time.Minute)
	a.timeOut(a.call(numberedCall(998), "allow"))
	a.call(numberedCall(999), overBudget)
	a.call(hello, effectUnknown)
	a.as("bob").call(hello, "allow")
	a.calling("send_other").call(hello, "allow")
	a.resolve(first, decision.Impossible, "")
	a.call(numberedCall(999), "allow")
}

func TestAnEmptyResultIsReplayedAsValidMCP(t *testing.T) {
	a := agentFor(t, overMCP, keyedWith("")).calling("send_any")
	plain := a.request(hello)
	plain.Body = []byte(`{"name":"send_any","arguments":` + hello + `}`)
	a.respond(a.check(plain, "allow"), policy.Head{Status: http.StatusNoContent}, "")
	if got := a.replayed(hello); !json.Valid([]byte(got)) {
		t.Errorf("got %s", got)
	}
}
