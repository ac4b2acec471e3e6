package policy_test

import (
	"net/http"
	"testing"
	"time"

	"toolgate.example/toolgate/policy"
)

const oneCall = "policy: {tool-budget: {budgets: {\"send*\": {max_calls: 1, per: 24h}}}}"

func TestOnePaymentCoversAllTheRoundsOfACall(t *testing.T) {
	silenceLog(t)
	for name, c := range map[string]struct{ pack, unpaid string }{
		"approval": {approvalWith(""), waitsForPerson},
		"budget":   {oneCall, overBudget},
		"both":     {approvalWith("") + "  tool-budget: {budgets: {send: {max_calls: 1, per: 24h}}}", overBudget},
	} {
		for _, way := range []string{overMCP, overSSE} {
			t.Run(name+"/"+way, func(t *testing.T) {
				a := agentFor(t, way, c.pack)
				if name != "budget" {
					a.approve(a.call(hello, waitsForPerson).ApprovalID)
				}
				first := a.call(hello, "allow")
				a.call(hello+inputGiven, c.unpaid) // nothing has been asked yet
				round := first
				for range 3 {
					a.askForInput(round)
					a.sleep(20 * time.Minute)
					a.call(hello, c.unpaid)
					a.call(goodbye+inputGiven, c.unpaid)
					a.check(a.otherAddresses(hello + inputGiven)[0], c.unpaid)
					round = a.call(`{"text":"hello", "key":"k1"}`+inputGiven, "allow")
					if round.ApprovalID != first.ApprovalID || !a.forbidsRetries(round) {
						t.Fatalf("got %+v after %+v", round, first)
					}
					a.call(hello+inputGiven, c.unpaid)
				}
				a.succeed(round, validResult)
				a.call(hello+inputGiven, c.unpaid)
			})
		}
	}
}

func TestAQuestionIsForItsOwnCallerAndToolAndExpires(t *testing.T) {
	a := agentFor(t, overMCP, approvalWith(""))
	a.askForInput(a.approvedCall(hello))
	a.as("bob").call(hello+inputGiven, waitsForPerson)
	a.calling("send_other").call(hello+inputGiven, waitsForPerson)
	a.askForInput(a.call(hello+inputGiven, "allow"))
	a.sleep(time.Hour)
	a.call(hello+inputGiven, waitsForPerson)
}

func TestAQuestionThatIsSentTwiceAdmitsOneRound(t *testing.T) {
	a := agentFor(t, overSSE, oneCall)
	question := rpcResult("1", `{"resultType":"input_required","requestState":"s"}`)
	a.respond(a.call(hello, "allow"), policy.Head{Status: http.StatusOK}, question+"\n\ndata: "+question)
	a.call(hello+inputGiven, "allow")
	a.call(hello+inputGiven, overBudget)
}

func TestWatchingForAQuestionRefusesNoAnswer(t *testing.T) {
	for _, way := range []string{overMCP, overSSE} {
		for _, body := range []string{rpcResult("1", `{"content":[],"structuredContent":NaN}`), rpcResult("2", `{"content":[]}`), "{not JSON"} {
			a := agentFor(t, way, oneCall)
			got := a.respond(a.call(hello, "allow"), policy.Head{Status: http.StatusOK}, body)
			if !got.decision.Allowed() || got.status != http.StatusOK {
				t.Errorf("%s, %s: got %+v", way, body, got)
			}
			a.says(got.body, body)
		}
	}
	a := agentFor(t, overMCP, oneCall)
	forwarded := a.request(hello)
	forwarded.Via = policy.ViaForwardAuth
	a.check(forwarded, "allow")
}

func TestAFreshCallMayFollowADroppedQuestion(t *testing.T) {
	for _, pause := range []time.Duration{0, 10 * time.Minute} {
		for _, fresh := range []string{hello, helloAnew} {
			a := agentFor(t, overMCP, keyedWith(""))
			a.askForInput(a.call(hello, "allow"))
			a.sleep(pause)
			if page, err := a.desk().Attempts(t.Context(), "", "", 10); err != nil || len(page.Items) > 0 {
				t.Errorf("a person is asked to resolve %+v (%v)", page, err)
			}
			second := a.call(fresh, "allow")
			a.call(hello+inputGiven, inFlight) // the first question is void
			a.askForInput(second)
			a.saw(a.succeed(a.call(fresh+inputGiven, "allow"), validResult), "allow committed")
			a.replayed(fresh)
		}
	}
}

func TestADroppedQuestionDoesNotClearAnEarlierRun(t *testing.T) {
	a := agentFor(t, overMCP, keyedWith("upstream_idempotent: true"))
	a.timeOut(a.call(hello, "allow"))
	a.askForInput(a.call(hello, "allow"))
	a.sleep(time.Minute)
	a.call(helloAnew, effectUnknown)
}

func TestACallMayRunAfterItsUserHasSignedIn(t *testing.T) {
	const signIn = `{"jsonrpc":"2.0","id":1,"error":{"code":-32042,"message":"sign in first","data":{"elicitations":[]}}}`
	for _, way := range []string{overMCP, overSSE} {
		a := agentFor(t, way, keyedWith(""))
		got := a.respond(a.call(hello, "allow"), policy.Head{Status: http.StatusOK}, signIn)
		a.saw(got.decision, "allow impossible")
		a.says(got.body, signIn)
		a.saw(a.succeed(a.call(hello, "allow"), validResult), "allow committed")
	}
}
