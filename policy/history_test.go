package policy_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/policy"
)

const testsHavePassed = `history.exists(c, c.tool == "run_tests" && c.ok)`

func deployIf(condition string) string {
	return "policy:\n  tool-access:\n    tools:\n      deploy: {require: '" + condition + "'}\n"
}

// pastTurn is a call and its result in Anthropic's form.
func pastTurn(n int, name, input string, isError bool) string {
	return fmt.Sprintf(`,{"role":"assistant","content":[{"type":"tool_use","id":"t%d","name":%q,"input":%s}]},`+
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"t%[1]d","content":"done","is_error":%[4]t}]}`, n, name, input, isError)
}

func afterTurns(turns ...string) string {
	return `{"model":"m","max_tokens":9,"tools":[{"name":"deploy","input_schema":{}},{"name":"run_tests","input_schema":{}}],` +
		`"messages":[{"role":"user","content":"ship it"}` + strings.Join(turns, "") + `]}`
}

// proposeAfter has one engine judge a request and then the model's calls, as the proxy does.
func proposeAfter(t testing.TB, gate *policy.Engine, request string, names ...string) policy.Decision {
	t.Helper()
	inner := (*engine.Engine)(gate)
	asked := inner.Check(t.Context(), &engine.Request{Path: "/v1/messages", Body: []byte(request)})
	if !asked.Allowed() {
		t.Fatalf("the request is refused: %+v", asked.Findings)
	}
	var blocks []string
	for _, name := range names {
		blocks = append(blocks, fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%[1]q,"input":{"app":"shop"}}`, name))
	}
	response := inner.Respond(asked.Exchange)
	response.Headers(t.Context(), engine.Head{Status: http.StatusOK, Header: http.Header{"Content-Type": {typeJSON}}, HasBody: true})
	response.Feed(t.Context(), []byte(`{"type":"message","role":"assistant","content":[`+strings.Join(blocks, ",")+`]}`), true)
	return response.Decision()
}

func TestAConditionReadsTheHistory(t *testing.T) {
	const sameApp = `history.exists(c, c.tool == "run_tests" && c.args.app == args.app)`
	const unanswered = `,{"role":"assistant","content":[{"type":"tool_use","id":"t","name":"run_tests","input":{}}]}`
	for name, test := range map[string]struct{ condition, turns, want string }{
		"passed":          {testsHavePassed, pastTurn(1, "run_tests", `{}`, false), "allow"},
		"passed at last":  {testsHavePassed, pastTurn(1, "run_tests", `{}`, true) + pastTurn(2, "run_tests", `{}`, false), "allow"},
		"failed":          {testsHavePassed, pastTurn(1, "run_tests", `{}`, true), "condition_failed"},
		"no result":       {testsHavePassed, unanswered, "condition_failed"},
		"never called":    {testsHavePassed, "", "condition_failed"},
		"negated":         {"!" + testsHavePassed, "", "allow"},
		"a stand-in":      {`history.exists(c, c.ok)`, pastTurn(1, "toolgate_blocked", `{"tool":"run_tests"}`, false), "condition_failed"},
		"same arguments":  {sameApp, pastTurn(1, "run_tests", `{"app":"shop"}`, false), "allow"},
		"other arguments": {sameApp, pastTurn(1, "run_tests", `{"app":"blog"}`, false), "condition_failed"},
	} {
		t.Run(name, func(t *testing.T) {
			// The turn's own call to run_tests is no history.
			d := proposeAfter(t, engineFor(t, deployIf(test.condition)), afterTurns(test.turns), "run_tests", "deploy")
			if got := gist(d); got != test.want {
				t.Errorf("got %s: %+v", got, d.Findings)
			}
		})
	}
}

func TestAHistoryThatIsNotKnownNeverPasses(t *testing.T) {
	for _, condition := range []string{testsHavePassed, "!" + testsHavePassed, "true || size(history) == 0"} {
		everyWay(t, deployIf(condition), func(_ *testing.T, a agent) {
			a.says(a.calling("deploy").call(`{}`, "condition_failed impossible").Findings[0].Message, "no conversation")
		})
		a := agentFor(t, overMCP, deployIf(condition))
		stored := `{"model":"m","previous_response_id":"r","input":"go","tools":[{"type":"function","name":"deploy"}]}`
		a.says(a.saw(proposeAfter(t, a.engine, stored, "deploy"), "condition_failed").Findings[0].Message, "does not show all")

		a.saw(post(a.engine, afterTurns()), "response_unavailable")
		a.saw(post(a.engine, strings.Replace(afterTurns(), "deploy", "other", 1)), "allow")
	}
}

func TestOtherPoliciesConditionsReadTheHistory(t *testing.T) {
	for _, block := range []string{
		"approval: {tools: {deploy: {proposals: true, wait: 0s, when: '!%s'}}}",
		"data-flow: {tools: {deploy: {after_untrusted: true, when: '!%s'}}}\n  approval: {wait: 0s}",
	} {
		a := agentFor(t, overMCP, "identity: {anonymous_state: true}\npolicy:\n  "+fmt.Sprintf(block, testsHavePassed)+"\n")
		a.saw(proposeAfter(t, a.engine, afterTurns(pastTurn(1, "run_tests", `{}`, false)), "deploy"), "allow")
		a.saw(proposeAfter(t, a.engine, afterTurns(pastTurn(1, "run_tests", `{}`, true)), "deploy"), "approval_required")
	}
}

func TestAMisspeltKeyOfAPastCallFailsAtLoad(t *testing.T) {
	expectLoadError(t, deployIf(`!history.exists(c, has(c.name))`), "only tool, args and ok")
}

const neverForced = `!history.exists(c, c.tool == "run_tests" && c.args.command.matches("(^| )--(force|no-verify|skip-tests)( |$)"))`

func longHistory(calls int) string {
	turns := make([]string, calls)
	for i := range turns {
		turns[i] = pastTurn(i, "run_tests", `{"command":"`+strings.Repeat("go test ", 50)+`"}`, false)
	}
	return afterTurns(turns...)
}

func TestALongHistoryFitsTheCostLimit(t *testing.T) {
	expect(t, proposeAfter(t, engineFor(t, deployIf(neverForced)), longHistory(5000), "deploy"), "allow")
}

func BenchmarkHistory(b *testing.B) {
	gate := engineFor(b, deployIf(neverForced))
	for _, calls := range []int{500, 5000} {
		request := longHistory(calls)
		b.Run(fmt.Sprint(calls), func(b *testing.B) {
			for b.Loop() {
				proposeAfter(b, gate, request, "deploy")
			}
		})
	}
}
