package policy_test

import (
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

func TestToolsThatAVendorKeepsAreJudgedAtTheOffer(t *testing.T) {
	engine := engineFor(t, noDropping)
	for path, want := range map[string]string{
		"/v1/agents": "denied_tool", "/v1/assistants/asst_1/": "denied_tool", "/v1beta/cachedContents": "denied_tool",
		"/agents/chat": "allow", "/agents/a/v1/messages": "allow", "": "allow",
	} {
		if got := outcome(engine.Check(t.Context(), policy.Request{Path: path, Body: []byte(offer("shell"))})); got != want {
			t.Errorf("%s: got %s", path, got)
		}
	}
}

func TestASessionsCallsAreJudged(t *testing.T) {
	const (
		use     = `{"type":"agent.custom_tool_use","name":"sql","input":{"q":"VERB it"}}`
		item    = `{"type":"function_call","turn_id":"t","status":"in_progress","name":"sql","arguments":{"q":"VERB it"}}`
		session = `{"required_actions":[{"type":"function_call","name":"sql","arguments":"{\"q\":\"VERB it\"}"}]}`
	)
	engine := engineFor(t, noDropping)
	for _, c := range [][2]string{
		{typeSSE, sse(use)}, {typeJSON, `{"data":[` + use + `]}`}, {typeJSON, session}, {typeJSON, `{"data":[` + session + `]}`},
		{typeSSE, sse(`{"type":"agent.session.requires_action","session":` + session + `}`)}, {typeJSON, `{"data":[` + item + `]}`},
	} {
		for verb, want := range map[string]string{"DROP": "blocked_pattern", "read": "allow"} {
			answered("", c[0], strings.ReplaceAll(c[1], "VERB", verb)).cutEveryWay(t, engine, want)
		}
	}
	history := strings.NewReplacer("VERB", "DROP", "in_progress", "completed").Replace(item)
	answered("", typeJSON, `{"data":[`+history+`]}`).cutEveryWay(t, engine, "allow")
}

func TestCallsThatABedrockAgentReturnsAreJudged(t *testing.T) {
	const request = `{"actionGroups":[{"actionGroupName":"Terminal","parentActionGroupSignature":"ANTHROPIC.Bash"}]}`
	engine := engineFor(t, noDropping)
	for input, name := range map[string]string{
		`"functionInvocationInput":{"actionGroup":"g","function":"sql","parameters":[{"name":"q","type":"string","value":"VERB it"}]}`:      "sql",
		`"functionInvocationInput":{"actionGroup":"g","function":"sql","parameters":[{"name":"q","type":"array","value":"[\"VERB it\"]"}]}`: "sql",
		`"functionInvocationInput":{"actionGroup":"Terminal","function":"bash","parameters":[{"name":"command","value":"VERB it"}]}`:        "builtin:bash",
		`"apiInvocationInput":{"actionGroup":"sql","apiPath":"/run","parameters":[{"name":"q","value":"VERB it"}]}`:                         "sql",
	} {
		for verb, want := range map[string]string{"DROP": "blocked_pattern", "read": "allow"} {
			event := `{"invocationInputs":[{` + strings.ReplaceAll(input, "VERB", verb) + `}]}`
			got := answered(request, "application/vnd.amazon.eventstream", awsFrames(nil, "returnControl", event)).cutEveryWay(t, engine, want)
			if tools := got.decision.Details.RequestedTools; len(tools) != 1 || tools[0] != name {
				t.Errorf("%s was judged as %v", input, tools)
			}
		}
	}
}

func TestABedrockAgentsFunctionIsHeldToItsSchema(t *testing.T) {
	engine := engineFor(t, `policy:
  tool-validation:
    declared_tools: [tag, "builtin:bash"]
    schemas: {tag: {properties: {colours: {type: array, items: {enum: [red, dark blue]}}}}}
  argument-validation: {}`)
	const request = `{"actionGroups":[{"actionGroupName":"Terminal","parentActionGroupSignature":"ANTHROPIC.Bash"}]}`
	for _, group := range []string{"Paint", "Terminal"} {
		for colours, want := range map[string]string{"[red, dark blue]": "allow", "[]": "allow", "[red,green]": "invalid_arguments", "red": "invalid_arguments"} {
			body := `{"invocationInputs":[{"functionInvocationInput":{"actionGroup":"` + group + `","function":"tag",` +
				`"parameters":[{"name":"colours","type":"array","value":"` + colours + `"}]}}]}`
			answered(request, typeJSON, body).cutEveryWay(t, engine, want)
		}
	}
}
