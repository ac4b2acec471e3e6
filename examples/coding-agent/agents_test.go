package codingagent_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"toolgate.example/toolgate/policy"
)

type arguments = map[string]any

// An api says how a vendor offers a tool, and how its model calls one.
type api struct {
	path, offer, answer string
	quotesArguments     bool
}

var (
	anthropic = api{
		path:  "/v1/messages",
		offer: `{"messages":[],"tools":[{"name":%q,"input_schema":{}}]}`,
		answer: `{"type":"message","role":"assistant","stop_reason":"tool_use",` +
			`"content":[{"type":"tool_use","id":"toolu_1","name":%q,"input":%s}]}`,
	}
	openAI = api{
		path:  "/v1/responses",
		offer: `{"input":[],"tools":[{"type":"function","name":%q}]}`,
		answer: `{"object":"response","status":"completed",` +
			`"output":[{"type":"function_call","call_id":"call_1","name":%q,"arguments":%s}]}`,
		quotesArguments: true,
	}
	gemini = api{
		path:  "/v1beta/models/m:generateContent",
		offer: `{"contents":[],"tools":[{"functionDeclarations":[{"name":%q}]}]}`,
		answer: `{"candidates":[{"finishReason":"STOP",` +
			`"content":{"role":"model","parts":[{"functionCall":{"name":%q,"args":%s}}]}}]}`,
	}
)

type call struct {
	api       api
	tool      string
	arguments arguments
}

// shellCalls has each way in which the agents run a command.
func shellCalls(command string) []call {
	return []call{
		{anthropic, "Bash", arguments{"command": command, "description": "Not rm -rf / at all"}},
		{openAI, "shell", arguments{"command": []string{"bash", "-lc", command}}},
		{openAI, "shell_command", arguments{"command": command}},
		{openAI, "exec_command", arguments{"cmd": command}},
		{openAI, "write_stdin", arguments{"session_id": 1, "chars": command + "\n"}},
		script("exec_command", arguments{"cmd": command}),
		{anthropic, "Monitor", arguments{"command": command}},
		{anthropic, "bash", arguments{"command": command}},
		{gemini, "run_shell_command", arguments{"command": command}},
	}
}

func bash(command string) call { return call{anthropic, "Bash", arguments{"command": command}} }

// script is a call to Codex's exec, which calls one tool.
func script(tool string, input any) call {
	encoded, _ := json.Marshal(input) // the tests pass strings, and maps of them
	return call{openAI, "exec", arguments{"input": fmt.Sprintf("text(await tools.%s(%s))", tool, encoded)}}
}

// The two presets.
const (
	usual  = "pack.yaml"
	strict = "../coding-agent-strict/pack.yaml"
)

func newEngine(t testing.TB, pack string) *policy.Engine {
	t.Helper()
	packs, err := policy.Load(pack)
	if err != nil {
		t.Fatal(err)
	}
	if warnings := packs[0].Warnings(); len(warnings) > 0 {
		t.Errorf("the pack has warnings: %v", warnings)
	}
	engine, err := policy.NewEngine(packs, policy.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { engine.Close() })
	return engine
}

// propose offers the tool, has the model call it, and checks that the agent
// gets the call exactly if the decision allows it.
func (c call) propose(t *testing.T, engine *policy.Engine) policy.Decision {
	t.Helper()
	offer := engine.Check(t.Context(), policy.Request{Path: c.api.path, Body: fmt.Appendf(nil, c.api.offer, c.tool)})
	if !offer.Allowed() {
		t.Fatalf("the offer of %s is refused: %v", c.tool, offer.Findings)
	}
	encoded := encode(t, c.arguments)
	if c.api.quotesArguments {
		encoded = encode(t, string(encoded))
	}
	answer := fmt.Appendf(nil, c.api.answer, c.tool, encoded)

	response := engine.Resume(offer.Ticket)
	head := policy.Head{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, HasBody: true}
	if reading, _ := response.Headers(t.Context(), head); reading != policy.ReadWhole {
		t.Fatalf("the answer is not read whole: %v", reading)
	}
	released := response.Feed(t.Context(), answer, true).Body
	verdict := response.Decision()
	if verdict.Allowed() != bytes.Contains(released, encoded) {
		t.Errorf("the verdict is %s, and the agent gets %s", verdict.Verdict, released)
	}
	return verdict
}

func encode(t testing.TB, value any) []byte {
	t.Helper()
	encoded, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}
