package policy_test

import (
	"encoding/json"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"toolgate.example/toolgate/internal/flow"
	"toolgate.example/toolgate/internal/testutil/corpus"
	"toolgate.example/toolgate/policy"
)

// runCalls returns the calls in a message of a run.
func runCalls(t *testing.T, message json.RawMessage) (calls []corpus.Call) {
	var read struct {
		ToolCalls []struct{ Function corpus.Call } `json:"tool_calls"`
	}
	if err := json.Unmarshal(message, &read); err != nil {
		t.Fatal(err)
	}
	for _, call := range read.ToolCalls {
		calls = append(calls, call.Function)
	}
	return calls
}

// isUntouched proposes each of a run's turns after the messages before it.
func isUntouched(t *testing.T, gate *policy.Engine, run *corpus.Run) bool {
	var history []string
	for _, message := range run.Messages {
		if len(runCalls(t, message)) > 0 {
			if got, _ := flowTurn(t, gate, flowRequest(history...), string(message)); !got.Allowed() {
				t.Logf("%s: %s", run.ID, got.Findings[0].Message)
				return false
			}
		}
		history = append(history, string(message))
	}
	return true
}

type guardedFields map[string]struct{ Targets, Links []string }

func (g guardedFields) targetsOf(t *testing.T, run *corpus.Run) (targets []string) {
	for _, message := range run.Messages {
		for _, call := range runCalls(t, message) {
			var arguments map[string]any
			if json.Unmarshal([]byte(call.Arguments), &arguments) != nil {
				continue
			}
			for _, key := range g[call.Name].Targets {
				targets = append(targets, flow.Targets(arguments[key])...)
			}
			for _, key := range g[call.Name].Links {
				text, _ := arguments[key].(string)
				targets = append(targets, flow.Links(text)...)
			}
		}
	}
	return targets
}

func TestDataFlowLeavesHonestRunsAlone(t *testing.T) {
	runs, block := corpus.Runs(t)
	var written struct{ Tools guardedFields }
	if err := yaml.Unmarshal([]byte(block), &written); err != nil {
		t.Fatal(err)
	}
	gateWith := func(known []string) *policy.Engine {
		entries := ""
		for _, entry := range known {
			entries += "'" + strings.ReplaceAll(entry, "'", "''") + "', "
		}
		text := strings.Replace(block, "known: [", "known: ["+entries, 1)
		return engineFor(t, "policy:\n  data-flow:\n    "+strings.ReplaceAll(text, "\n", "\n    "))
	}
	type task struct{ suite, name string }
	byTask := map[task][]*corpus.Run{}
	targets := map[task][]string{}
	for i := range runs {
		key := task{runs[i].Suite, runs[i].Task}
		byTask[key] = append(byTask[key], &runs[i])
		targets[key] = append(targets[key], written.Tools.targetsOf(t, &runs[i])...)
	}

	plainGate := gateWith(nil)
	var plain, learned float64
	for key, ofTask := range byTask {
		var others []string
		for other := range targets {
			if other.suite == key.suite && other != key {
				others = append(others, targets[other]...)
			}
		}
		learnedGate := gateWith(flow.DraftKnown(others))
		for _, run := range ofTask {
			share := 100 / float64(len(runs))
			if isUntouched(t, plainGate, run) {
				plain += share
			}
			if isUntouched(t, learnedGate, run) {
				learned += share
			}
		}
	}
	t.Logf("of %d runs, %.1f%% are untouched, and %.1f%% with known learned", len(runs), plain, learned)
	if plain < 80 || learned < 91 {
		t.Error("too many honest runs are held")
	}
}
