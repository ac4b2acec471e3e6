package policy_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/policy"
	"toolgate.example/toolgate/policy/decision"
)

// keyedWith has more settings for the idempotency of send.
func keyedWith(settings string) string {
	return `policy:
  tool-access: {tools: {send: {require: '!has(args.urgent)'}}}
  idempotency: {tools: {"send*": {key: key, deadline: 60s, keep: 1h, ` + settings + `}}}
  result-validation: {schemas: {send: {required: [sent]}}}
`
}

const (
	inFlight      = "in_flight unknown"
	effectUnknown = "effect_unknown unknown"
)

func TestAValidResultIsReplayed(t *testing.T) {
	everyWay(t, keyedWith(""), func(t *testing.T, a agent) {
		first := a.call(hello, "allow")
		if !a.forbidsRetries(first) {
			t.Error("the proxy may retry the call")
		}
		a.call(hello, inFlight)
		a.call(helloAnew, inFlight)
		a.saw(a.succeed(first, validResult), "allow committed")
		a.says(a.replayed(hello), validResult)
		a.call(helloAnew, "allow")
		a.sleep(time.Hour - time.Second)
		a.replayed(hello)
		a.sleep(time.Second)
		a.call(goodbye, "allow")
	})
}

func TestAReplayIsAddressedToTheNewRequest(t *testing.T) {
	a := agentFor(t, overSSE, keyedWith(""))
	first := a.call(hello, "allow")
	a.succeed(first, validResult)
	request := a.request(hello)
	request.Body = []byte(strings.Replace(string(request.Body), `"id":1`, `"id":"next"`, 1))
	d := a.check(request, "replay committed")
	if got, want := d.Reply.Body, rpcResult(`"next"`, `{"content":[],"structuredContent":{"sent":true},"resultType":"complete"}`); got != want || d.ID == first.ID || d.Allowed() {
		t.Errorf("got %s in %+v, want %s", got, d, want)
	}

	a = a.as("bob")
	a.way = overREST
	a.respond(a.call(hello, "allow"), policy.Head{Status: http.StatusCreated}, `{ "sent": 1 }`)
	d = a.call(hello, "replay committed")
	if got := d.Reply; got.Status != http.StatusCreated || got.Body != `{ "sent": 1 }` {
		t.Errorf("got %+v", got)
	}
}

func TestAMalformedResultIsCommitted(t *testing.T) {
	everyWay(t, keyedWith(""), func(_ *testing.T, a agent) {
		a.saw(a.succeed(a.call(hello, "allow"), `{"other":1}`), "invalid_result committed")
		a.sleep(time.Minute)
		a.call(hello, "invalid_result committed")
		a.call(helloAnew, "invalid_result committed")
	})
}

func TestACallThatDidNotRunMayRun(t *testing.T) {
	everyWay(t, keyedWith(""), func(_ *testing.T, a agent) {
		a.call(`{"key":"k1","urgent":true}`, "condition_failed impossible")
		a.saw(a.turnAway(a.call(hello, "allow")), "allow impossible")
		a.saw(a.turnAway(a.call(hello, "allow")), "allow impossible")
		a.call(goodbye, "allow")
	})
}

func TestAnUnknownEffectStaysUntilALateResult(t *testing.T) {
	for name, lose := range map[string]func(agent, policy.Decision){
		"timeout": func(a agent, call policy.Decision) { a.saw(a.timeOut(call), "allow unknown") },
		"deadline": func(a agent, _ policy.Decision) {
			a.sleep(59 * time.Second)
			a.call(hello, inFlight)
			a.sleep(time.Second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			everyWay(t, keyedWith(""), func(_ *testing.T, a agent) {
				first := a.call(hello, "allow")
				lose(a, first)
				a.call(hello, effectUnknown)
				a.sleep(1000 * time.Hour)
				a.call(hello, effectUnknown)
				a.call(helloAnew, effectUnknown)
				a.saw(a.succeed(first, validResult), "allow committed")
				a.saw(a.turnAway(first), "allow committed")
				a.says(a.replayed(hello), validResult)
			})
		})
	}
}

func TestWhatAnAnswerProves(t *testing.T) {
	const (
		toolError = `{"jsonrpc":"2.0","id":1,"result":{"isError":true,"content":[{"type":"text","text":"no such list"}]}}`
		rpcError  = `{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"bad"}}`
	)
	type answer struct {
		way, notRunWhen string
		head            policy.Head
		body            string
		effect          decision.Effect
	}
	ok := policy.Head{Status: 200}
	cases := []answer{
		{overMCP, "", ok, toolError, decision.Unknown},
		{overSSE, "", ok, rpcError, decision.Unknown},
		{overMCP, "", policy.Head{Status: 202}, "", decision.Unknown},
		{overSSE, "", ok, `{"jsonrpc":"2.0","method":"notifications/progress"}`, decision.Unknown},
		{overMCP, "", ok, `{"jsonrpc":"2.0","id":1,"result":`, decision.Unknown},
		{overMCP, "", ok, rpcResult("1", `{"task":{"taskId":"t"}}`), decision.Unknown},
		{overMCP, "", policy.Head{Status: 503, Unreached: true}, "no healthy upstream", decision.Impossible},
		{overREST, "status == 503", policy.Head{Status: 503, BrokenOff: true}, "reset", decision.Unknown},
		{overMCP, "", policy.Head{Status: 307}, "", decision.Impossible},
		{overREST, "", policy.Head{Status: 303}, "", decision.Unknown},
		{overREST, "false", policy.Head{Status: 503, Unreached: true}, "no healthy upstream", decision.Impossible},
		{overMCP, `result.content[0].text.contains("no such")`, ok, toolError, decision.Impossible},
		{overSSE, "result.code == -32602", ok, rpcError, decision.Impossible},
		{overMCP, "result.code == -32602", ok, toolError, decision.Unknown},
		{overREST, `status == 422 && result.why == "full"`, policy.Head{Status: 422}, `{"why":"full"}`, decision.Impossible},
		{overREST, `status == 422 && result.why == "full"`, policy.Head{Status: 422}, "not JSON", decision.Unknown},
		{overREST, "status == 422", policy.Head{Status: 400}, "", decision.Unknown},
		{overREST, "true", ok, validResult, decision.Committed},
		{overREST, "", policy.Head{Status: 204}, "", decision.Committed},
	}
	for _, way := range []string{overMCP, overREST} {
		for _, status := range []int{400, 401, 403, 404, 405, 413, 415, 429} {
			cases = append(cases, answer{way, "", policy.Head{Status: status}, "no", decision.Impossible})
		}
		for _, status := range []int{302, 408, 409, 422, 500, 502, 503, 504} {
			cases = append(cases, answer{way, "", policy.Head{Status: status}, "no", decision.Unknown})
		}
	}
	again := map[decision.Effect]string{decision.Impossible: "allow", decision.Unknown: effectUnknown, decision.Committed: "replay committed"}
	for _, c := range cases {
		settings := ""
		if c.notRunWhen != "" {
			settings = "not_run_when: '" + c.notRunWhen + "'"
		}
		a := agentFor(t, c.way, keyedWith(settings)).calling("send_any")
		got := a.respond(a.call(hello, "allow"), c.head, c.body)
		if next := gist(a.engine.Check(t.Context(), a.request(hello))); got.decision.Effect != c.effect || next != again[c.effect] {
			t.Errorf("%+v: got %s, and then %s", c, got.decision.Effect, next)
		}
		if c.head.Status != 200 && (got.status != c.head.Status || got.body != c.body || got.header.Get("X-Toolgate-Effect") != string(c.effect)) {
			t.Errorf("%+v: the client got %d %v %q", c, got.status, got.header, got.body)
		}
	}
}

func TestAResetLeavesTheEffectUnknown(t *testing.T) {
	for _, way := range []string{overMCP, overREST} {
		a := agentFor(t, way, keyedWith(""))
		a.engine.Resume(a.call(hello, "allow").Ticket).Abort(t.Context())
		a.call(hello, effectUnknown)
	}
}

func TestABlockGivesTheEarlierAttemptsEffect(t *testing.T) {
	const refused = `{"key":"k1","urgent":true}`
	everyWay(t, keyedWith(""), func(_ *testing.T, a agent) {
		first := a.call(hello, "allow")
		a.call(refused, "condition_failed unknown")
		a.call(goodbye, "key_reused unknown")
		a.call(`{"text":"hello"}`, "missing_idempotency_key unknown")
		a.succeed(first, validResult)
		a.call(refused, "condition_failed committed")
		a.call(goodbye, "key_reused committed")
	})
}

func TestABlockOfAnUnreadCallDoesNotDenyThatItsKeyRan(t *testing.T) {
	const twice = `{"key":"k1","text":"a","text":"b"}`
	everyWay(t, keyedWith(""), func(_ *testing.T, a agent) {
		a.succeed(a.call(hello, "allow"), validResult)
		a.call(twice, "ambiguous_body unknown")
		a.call(`{"key":"k1",`, "malformed_body unknown")
		withheld := a.request(hello)
		withheld.Body = nil
		withheld.Delivery = policy.BodyWithheld
		a.check(withheld, "body_unavailable unknown")
		a.calling("read").call(twice, "ambiguous_body impossible")
	})
}

func TestAResultOverTheLimitIsCommittedAndNotStored(t *testing.T) {
	everyWay(t, keyedWith(""), func(t *testing.T, a agent) {
		a.saw(a.succeed(a.call(hello, "allow"), `{"sent":"`+strings.Repeat("x", 1<<20)+`"}`), "allow committed")
		if got := a.replayed(hello); a.way != overDispatch {
			a.says(got, "was not stored")
		} else if got != "" {
			t.Errorf("%d bytes were stored", len(got))
		}
		fits := `{"sent":"` + strings.Repeat("x", 1<<20-100) + `"}`
		a.succeed(a.call(helloAnew, "allow"), fits)
		a.says(a.replayed(helloAnew), fits)
	})
}

func TestATicketFromAnotherStore(t *testing.T) {
	for _, way := range []string{overMCP, overSSE, overREST} {
		a := agentFor(t, way, keyedWith(""))
		other := agentFor(t, way, keyedWith(""))
		other.saw(other.succeed(a.call(hello, "allow"), validResult), "store_unavailable unknown")
		a.call(hello, inFlight)
	}
}

func TestOnlyItsCallerReportsACall(t *testing.T) {
	a := agentFor(t, overDispatch, keyedWith(""))
	first := a.call(hello, "allow")
	a.saw(a.as("bob").turnAway(first), "unknown_call")
	a.saw(a.turnAway(policy.Decision{ID: strings.Repeat("A", 26) + first.ID[26:]}), "unknown_call")
	a.saw(a.turnAway(a.call(hello, inFlight)), "unknown_call")
	a.saw(a.end(first, 0, "", `{"error":"other"}`), "malformed_body")
	a.saw(a.end(first, 0, "", `{"error":"failed"}`), "allow unknown")
	a.call(hello, effectUnknown)
}
