package policy_test

import (
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"toolgate.example/toolgate/policy"
)

const keyedSend = "policy: {idempotency: {tools: {send: {key: key}}}}"

func TestAResultThatIsNotTextIsReplayedAsANotice(t *testing.T) {
	a := agentFor(t, overREST, keyedSend)
	a.saw(a.succeed(a.call(hello, "allow"), "caf\xe9"), "allow committed")
	if body := a.replayed(hello); !utf8.ValidString(body) || !strings.Contains(body, "did happen") {
		t.Errorf("got %q", body)
	}
}

func TestACallerCannotTakeBackATimeout(t *testing.T) {
	a := agentFor(t, overDispatch, keyedSend)
	call := a.call(hello, "allow")
	a.timeOut(call)
	a.saw(a.turnAway(call), "allow unknown")
}

func TestANumberIsOneKeyHoweverItIsSpelt(t *testing.T) {
	a := agentFor(t, overMCP, keyedSend)
	a.succeed(a.call(`{"key":42}`, "allow"), validResult)
	a.call(`{"key":4.20e1}`, "replay committed")
}

func TestTheMethodIsPartOfACallOnARoute(t *testing.T) {
	by := func(a agent, method string) policy.Request {
		request := a.request(hello)
		request.Method = method
		return request
	}
	a := agentFor(t, overREST, "policy: {approval: {tools: {send: {}}}}")
	a.approve(a.check(by(a, http.MethodPut), "approval_required impossible").ApprovalID)
	a.check(by(a, http.MethodDelete), "approval_required impossible")
	if a.pending()[0].Method != http.MethodDelete {
		t.Error("the approver is not shown the method")
	}
	a.check(by(a, http.MethodPut), "allow")

	a = agentFor(t, overREST, keyedSend)
	a.succeed(a.check(by(a, http.MethodPut), "allow"), validResult)
	a.check(by(a, http.MethodDelete), "key_reused committed")
}
