package e2e_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/smithy-go"
	"github.com/openai/openai-go/v3"

	"toolgate.example/toolgate/e2e/harness"
)

const (
	preamble   = "Let me look."
	realCity   = `{"city":"Zurich"}`
	sunkenCity = `{"city":"Atlantis"}`
	cityAdvice = "Pick a city above water"
	cityPack   = `
pack: {name: cities, version: "1.0.0", on_blocked_proposal: %s}
policy:
  tool-validation: {declared_tools: [get_weather]}
  tool-security:
    rules: [{tools: [get_weather], pattern: Atlantis, message: ` + cityAdvice + `}]
`
)

// modelAnswers are by prompt. Only the last call of each can be blocked.
var modelAnswers = map[string]modelAnswer{
	"an allowed call":     {preamble, []string{realCity}},
	"a blocked call":      {preamble, []string{sunkenCity}},
	"no text before it":   {"", []string{sunkenCity}},
	"allowed and blocked": {preamble, []string{realCity, sunkenCity}},
}

type modelAPI struct {
	goSDK              turnTaker
	stop, stopForCalls string
	// Chat does not mark the end of one call, so its calls leave together.
	callsLeaveTogether bool
}

var modelAPIs = map[string]modelAPI{
	"OpenAI chat":      {chatTurn, "stop", "tool_calls", true},
	"OpenAI responses": {responsesTurn, "completed", "completed", false},
	"Anthropic":        {anthropicTurn, "end_turn", "tool_use", false},
	"Gemini":           {geminiTurn, "STOP", "STOP", false},
	"Bedrock converse": {converseTurn, "end_turn", "tool_use", false},
	"Bedrock invoke":   {invokeTurn, "end_turn", "tool_use", false},
	"Cohere":           {cohereTurn, "COMPLETE", "TOOL_CALL", false},
	"Ollama":           {ollamaTurn, "stop", "stop", false},
}

// inEachBlockingMode runs a test behind a gate for each way to block a proposal.
func inEachBlockingMode(t *testing.T, test func(t *testing.T, url string, explain bool)) {
	for _, mode := range []string{"error", "explain"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			pack := harness.WritePack(t, fmt.Sprintf(cityPack, mode))
			gate := harness.StartGate(t, harness.Serve{Pack: pack}, http.HandlerFunc(everyVendor))
			test(t, gate.Proxy.URL(), mode == "explain")
		})
	}
}

func TestGoSDKsOnProposals(t *testing.T) {
	t.Parallel()
	inEachBlockingMode(t, wantGoSDKTurns)
}

func wantGoSDKTurns(t *testing.T, url string, explain bool) {
	for name, api := range modelAPIs {
		for prompt, answer := range modelAnswers {
			for way, streamed := range map[string]bool{"streamed": true, "whole": false} {
				t.Run(name+"/"+way+"/"+prompt, func(t *testing.T) {
					got, err := api.goSDK(t.Context(), url, prompt, streamed)
					got.Error = shownToUser(err)
					want := api.wanted(answer, streamed, explain)
					wantModelTurn(t, got, want)
				})
			}
		}
	}
}

func TestPythonSDKsOnStreamedProposals(t *testing.T) {
	t.Parallel()
	python := harness.Python(t)
	inEachBlockingMode(t, func(t *testing.T, url string, explain bool) {
		args := slices.AppendSeq([]string{python, harness.Path("e2e", "python", "model_turns.py"), url}, maps.Keys(modelAnswers))
		var turns map[string]map[string]modelTurn
		decode(t, command{Args: args}.Run(t, 0), &turns)
		for _, name := range []string{"OpenAI chat", "OpenAI responses", "Anthropic"} {
			for prompt, answer := range modelAnswers {
				t.Run(name+"/"+prompt, func(t *testing.T) {
					want := modelAPIs[name].wanted(answer, true, explain)
					if want.Error != "" {
						want = modelTurn{Error: want.Error} // These SDKs raise in place of a result.
					}
					wantModelTurn(t, turns[name][prompt], want)
				})
			}
		}
	})
}

// theReason stands for toolgate's words, whose decision id varies.
const theReason = "<reason>"

var reasonPattern = regexp.MustCompile(`Blocked by toolgate \(\w+\): .*` + cityAdvice + `.* Decision [\w-]+\.`)

func (api modelAPI) wanted(answer modelAnswer, streamed, explain bool) modelTurn {
	allowed := slices.Index(answer.calls, sunkenCity)
	if allowed < 0 {
		return modelTurn{Text: answer.text, Calls: answer.calls, Stop: api.stopForCalls}
	}
	want := modelTurn{Text: answer.text, Stop: api.stop}
	if streamed && allowed > 0 && !api.callsLeaveTogether {
		want.Calls = answer.calls[:allowed]
		want.Stop = api.stopForCalls
	}
	switch {
	case explain && want.Text != "":
		want.Text += "\n\n" + theReason
	case explain:
		want.Text = theReason
	case streamed:
		want.Stop = ""
		want.Error = theReason
	default:
		want = modelTurn{Error: theReason}
	}
	return want
}

func wantModelTurn(t *testing.T, got, want modelTurn) {
	t.Helper()
	if strings.Contains(got.Error, "Atlantis") {
		t.Errorf("the error quotes the call: %s", got.Error)
	}
	got.Text = reasonPattern.ReplaceAllString(got.Text, theReason)
	if reasonPattern.MatchString(got.Error) {
		got.Error = theReason
	}
	if got.Text != want.Text || !slices.Equal(got.Calls, want.Calls) || got.Stop != want.Stop || got.Error != want.Error {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// shownToUser takes the message from an SDK's error, as a program would.
func shownToUser(err error) string {
	if e, ok := errors.AsType[*openai.Error](err); ok {
		return e.Message
	}
	if e, ok := errors.AsType[smithy.APIError](err); ok {
		return e.ErrorMessage()
	}
	if err != nil {
		return err.Error()
	}
	return ""
}
