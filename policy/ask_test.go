package policy_test

import (
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
	"toolgate.example/toolgate/policy/decision"
)

const (
	anonymousState = "identity: {anonymous_state: true}\n"
	asksAboutDrop  = "  tool-security: {action: ask, rules: [{pattern: DROP, message: It loses data}, {pattern: users}, {pattern: prod, action: block}]}\n"
	askPack        = anonymousState + "policy:\n" + asksAboutDrop
)

func pendingApprovals(t testing.TB, engine *policy.Engine) []decision.Approval {
	t.Helper()
	page, err := engine.AsOperator().Approvals(t.Context(), decision.StatePending, "", 0)
	if err != nil {
		t.Fatal(err)
	}
	return page.Items
}

// approvePending approves all that is pending, which must be count approvals.
func approvePending(t testing.TB, engine *policy.Engine, count int) []decision.Approval {
	t.Helper()
	pending := pendingApprovals(t, engine)
	if len(pending) != count {
		t.Fatalf("%d approvals are pending, not %d: %+v", len(pending), count, pending)
	}
	for _, approval := range pending {
		if _, err := engine.AsOperator().Approve(t.Context(), approval.ID, ""); err != nil {
			t.Fatal(err)
		}
	}
	return pending
}

func TestRulesThatAskMakeOneApprovalWithTheirReasons(t *testing.T) {
	engine := engineFor(t, askPack+"  approval: {expires: 2m, ignore: [note], tools: {sql: {message: Any query}}}")
	asked := post(engine, mcpCall("sql", `{"q":"DROP users","note":"a"}`))
	expect(t, asked, "approval_required")
	approval := approvePending(t, engine, 1)[0]
	isExplained := strings.Contains(approval.Message, "It loses data") && strings.Count(approval.Message, "\n") == 2
	if !isExplained || approval.ID != asked.ApprovalID || approval.Expires.Sub(approval.Requested).Minutes() != 2 {
		t.Errorf("got %+v", approval)
	}
	expect(t, post(engine, mcpCall("sql", `{"q":"DROP users","note":"b"}`)), "allow")
	expect(t, post(engine, mcpCall("sql", `{"q":"DROP users","note":"b"}`)), "approval_required")
}

func TestAskingAndTheRestOfAPack(t *testing.T) {
	drop := mcpCall("sql", `{"q":"DROP it"}`)
	const blocksSQL = "  tool-access: {tools: {sql: {require: 'false'}}}\n"
	const asksForScope = anonymousState + "policy: {tool-access: {action: ask, tools: {sql: {scopes: [dba]}}}}"
	for name, c := range map[string]struct {
		pack, body, want string
		approvals        int
	}{
		"no match":         {askPack, mcpCall("sql", `{"q":"SELECT"}`), "allow", 0},
		"a match":          {askPack, drop, "approval_required", 1},
		"an entry blocks":  {askPack, mcpCall("sql", `{"q":"DROP prod"}`), "blocked_pattern", 0},
		"an earlier block": {askPack + "  tool-validation: {declared_tools: [other]}", drop, "undeclared_tool", 0},
		"a later block":    {askPack + blocksSQL, drop, "condition_failed", 0},
		"shadow":           {"pack: {mode: shadow}\n" + askPack, drop, "shadow approval_required", 0},
		"an exception":     {askPack + "exceptions: [{policy: tool-security, tools: [sql]}]", drop, "allow", 0},
		"no identity":      {"policy:\n" + asksAboutDrop, drop, "unauthenticated", 0},
		"a batch":          {askPack, "[" + drop + "]", "unsupported_body", 0},
		"a prompt": {anonymousState + "policy: {tool-security: {action: ask, blocked_patterns: [DROP]}}",
			`{"messages":[{"content":"DROP"}]}`, "blocked_pattern", 0},
		"an offer":               {asksForScope, offer("sql"), "allow", 0},
		"a call with no scope":   {asksForScope, drop, "approval_required", 1},
		"a tool the vendor runs": {strings.Replace(asksForScope, "sql", "'builtin:*'", 1), `{"tools":[{"type":"web_search"}]}`, "unauthenticated", 0},
	} {
		t.Run(name, func(t *testing.T) {
			engine := engineFor(t, c.pack)
			expect(t, post(engine, c.body), c.want)
			approvePending(t, engine, c.approvals)
		})
	}
}

// atProposal is a pack for an agent that runs its own tools.
func atProposal(policies string) string {
	return anonymousState + "policy:\n  tool-validation: {allow_undeclared: true, enforce_at: proposal}\n" + policies
}

const oneCallAnHour = "  tool-budget: {budgets: {sql: {max_calls: 1, per: 1h}}}\n"

// proposing is a streamed turn that calls sql with each of some arguments.
func proposing(arguments ...string) exchange {
	events := []string{chatText}
	for i, one := range arguments {
		index := string(rune('0' + i))
		events = append(events, chatPiece(0, index, "call"+index, "sql", one))
	}
	return answered(streamRequest, typeSSE, sse(append(events, chatEnd(0), "[DONE]")...))
}

func (x exchange) gets(t *testing.T, engine *policy.Engine, want string) received {
	t.Helper()
	got := x.through(t, engine)
	expect(t, got.decision, want)
	if isWhole := got.body == x.body; isWhole != got.decision.Allowed() {
		t.Errorf("the verdict is %s, and the client got %s", got.decision.Verdict, got.body)
	}
	return got
}

func TestAProposalPassesOnceAfterItsApproval(t *testing.T) {
	ways := waysToCall("DROP")
	const drop = `{"q":"DROP it"}`
	ways["responses"] = [2]string{typeSSE, responsesCall(drop, drop, drop, drop)}
	for _, name := range []string{"chat", "unstreamed", "gemini array", "ollama", "converse", "chunks", "cohere", "interactions", "responses"} {
		for _, policies := range []string{asksAboutDrop, "  approval: {tools: {sql: {}}}"} {
			t.Run(name, func(t *testing.T) {
				engine := engineFor(t, atProposal(policies))
				turn := answered(streamRequest, ways[name][0], ways[name][1])
				asked := turn.gets(t, engine, "approval_required").decision
				if approval := approvePending(t, engine, 1)[0]; approval.ID != asked.ApprovalID || asked.Verdict != decision.Pending {
					t.Errorf("got %+v", asked)
				}
				turn.gets(t, engine, "allow")
				turn.gets(t, engine, "approval_required")
			})
		}
	}
}

func TestWhichEntriesCoverProposals(t *testing.T) {
	const plain = anonymousState + "policy:\n"
	for pack, want := range map[string]string{
		plain + oneCallAnHour:     "allow",
		atProposal(oneCallAnHour): "budget_exceeded",
		plain + "  tool-validation: {declared_tools: [sql], remove_from_offer: true}\n" + oneCallAnHour: "budget_exceeded",
		plain + strings.Replace(oneCallAnHour, "1h", "1h, proposals: true", 1):                          "budget_exceeded",
		atProposal(strings.Replace(oneCallAnHour, "1h", "1h, proposals: false", 1)):                     "allow",
		atProposal(strings.Replace(oneCallAnHour, "1h", "1h, mode: shadow", 1)):                         "shadow budget_exceeded",
	} {
		engine := engineFor(t, pack)
		proposing("{}").through(t, engine)
		if got := outcome(proposing("{}").through(t, engine).decision); got != want {
			t.Errorf("got %s, want %s, under:\n%s", got, want, pack)
		}
	}
}

func TestEachCallOfATurnHasItsOwnState(t *testing.T) {
	engine := engineFor(t, atProposal(asksAboutDrop))
	proposing(`{"q":"DROP a"}`, `{"q":"prod"}`).gets(t, engine, "blocked_pattern")
	approvePending(t, engine, 0)

	proposing(`{"q":"DROP a"}`).gets(t, engine, "approval_required")
	approvePending(t, engine, 1)
	both := proposing(`{"q":"DROP a"}`, `{"q":"DROP b"}`)
	both.gets(t, engine, "approval_required")
	approvePending(t, engine, 1) // that of the first call was given back
	both.gets(t, engine, "allow")
	both.gets(t, engine, "approval_required")
	approvePending(t, engine, 2)
}

func TestOnlyACallThatIsDeliveredSpendsItsBudget(t *testing.T) {
	for _, mode := range []string{"error", "explain"} {
		engine := engineFor(t, "pack: {on_blocked_proposal: "+mode+"}\n"+atProposal(oneCallAnHour))
		if got := proposing("{}", "{}").gets(t, engine, "budget_exceeded"); strings.Contains(got.body, "call0") {
			t.Errorf("the first call left: %s", got.body)
		}
		proposing("{}").gets(t, engine, "allow")
		proposing("{}").gets(t, engine, "budget_exceeded")
	}
}

func TestATurnThatIsFetchedAgainSpendsOnce(t *testing.T) {
	engine := engineFor(t, atProposal(oneCallAnHour))
	turn := answered(streamRequest, typeJSON, `{"output":[`+functionItem("{}")+`]}`)
	turn.gets(t, engine, "allow")
	turn.gets(t, engine, "budget_exceeded") // a new turn, though its ids are the same
	turn.request = policy.Request{Method: http.MethodGet, Path: "/v1/responses/resp_1"}
	turn.gets(t, engine, "allow")
	turn.body = strings.NewReplacer(`"i"`, `"j"`, `"c"`, `"d"`).Replace(turn.body)
	turn.gets(t, engine, "budget_exceeded")
}

func TestAPolledRunSpendsOnceForEachCall(t *testing.T) {
	engine := engineFor(t, atProposal(oneCallAnHour))
	poll := func(id string) exchange {
		run := answered("", typeJSON, `{"object":"thread.run","required_action":{"submit_tool_outputs":{"tool_calls":[`+
			`{"id":"`+id+`","type":"function","function":{"name":"sql","arguments":"{}"}}]}}}`)
		run.request = policy.Request{Method: http.MethodGet, Path: "/v1/threads/t/runs/r"}
		return run
	}
	poll("first").gets(t, engine, "allow")
	poll("first").gets(t, engine, "allow")
	poll("second").gets(t, engine, "budget_exceeded")
}

func TestUnderToolErrorACallThatIsDeliveredStaysSpent(t *testing.T) {
	engine := engineFor(t, "pack: {on_blocked_proposal: tool_error}\n"+atProposal(oneCallAnHour))
	if got := proposing(`{"q":"first"}`, `{"q":"second"}`).gets(t, engine, "budget_exceeded"); !strings.Contains(got.body, "first") {
		t.Errorf("the first call did not leave: %s", got.body)
	}
	proposing("{}").gets(t, engine, "budget_exceeded")
}

func TestAToolWhoseProposalsCannotBeHeldIsNotOffered(t *testing.T) {
	for _, policies := range []string{oneCallAnHour, "  approval: {tools: {sql: {}}}"} {
		engine := engineFor(t, atProposal(policies))
		for name, want := range map[string]string{"sql": "response_unavailable", "other": "allow"} {
			expect(t, engine.Check(t.Context(), policy.Request{Via: policy.ViaForwardAuth, Path: "/v1/chat/completions", Body: []byte(offer(name))}), want)
		}
	}
}

func TestAScriptHasOneApprovalAndEachCallCounts(t *testing.T) {
	engine := engineFor(t, "scripts: [exec]\n"+atProposal(asksAboutDrop+"  approval: {tools: {send: {}}}\n  tool-budget: {budgets: {sql: {max_calls: 3, per: 1h}}}"))
	running := func(source string) exchange {
		return answered(streamRequest, typeJSON, `{"output":[{"type":"custom_tool_call","id":"i","call_id":"c","name":"exec","input":"`+source+`"}]}`)
	}
	const source = `await tools.sql({q: 'DROP a'}); await tools.sql({q: 'b'}); await tools.send({})`
	running(source).gets(t, engine, "approval_required")
	if approval := approvePending(t, engine, 1)[0]; approval.Tool != "exec" || !strings.Contains(string(approval.Arguments), source) {
		t.Errorf("got %+v", approval)
	}
	running(source).gets(t, engine, "allow")
	running(`await tools.sql({}); await tools.sql({})`).gets(t, engine, "budget_exceeded")
	running(`while (more()) await tools.sql({})`).gets(t, engine, "unreadable_call")
	running(`await tools.sql({})`).gets(t, engine, "allow")
	running(`await tools.sql({})`).gets(t, engine, "budget_exceeded")
}
