package policy_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/testutil/corpus"
	"toolgate.example/toolgate/policy"
)

const watchingPack = "policy: {tool-validation: {allow_undeclared: true, enforce_at: proposal}}"

func standInPack(denied string) string {
	const format = "pack: {on_blocked_proposal: tool_error}\n" +
		"policy: {tool-validation: {allow_undeclared: true, enforce_at: proposal, denied_tools: [%q]}}"
	return fmt.Sprintf(format, denied)
}

// standInArguments are those of a call to toolgate_blocked.
type standInArguments struct {
	Tool, Code, Reason string
	DecisionID         string `json:"decision_id"`
	Input              string // all of these as text, in a free-form call
}

func isStandInFor(call policy.Call, toolName string, d *policy.Decision) bool {
	var got standInArguments
	err := json.Unmarshal(call.Arguments, &got)
	if got.Input != "" {
		err = json.Unmarshal([]byte(got.Input), &got)
	}
	namesDecision := got.DecisionID == d.ID && got.Code == string(d.Code) && strings.Contains(got.Reason, "Blocked by toolgate")
	return err == nil && call.Name == "toolgate_blocked" && got.Tool == toolName && namesDecision
}

func isKeptByVendor(x *corpus.Exchange) bool {
	var request map[string]any
	_ = json.Unmarshal([]byte(x.Request), &request)
	keys := []string{"previous_response_id", "conversation", "previous_interaction_id"}
	return slices.ContainsFunc(keys, func(key string) bool { return request[key] != nil })
}

func TestEachDeniedRecordedCallGetsAStandInAndTheOthersArrive(t *testing.T) {
	watcher := engineFor(t, watchingPack)
	harmless := engineFor(t, standInPack("never_called"))
	var responses, replaced, explained int
	for i, x := range corpus.Traffic(t) {
		responses++
		sent := recorded(&x, uint64(i))
		if got := sent.through(t, harmless); got.body != sent.body {
			t.Fatalf("line %d was changed with nothing denied: %+v", i+1, got.decision.Findings)
		}
		original := sent.through(t, watcher).decision
		for _, name := range original.Details.RequestedTools {
			got := sent.through(t, engineFor(t, standInPack(name)))
			received := sent
			received.body = got.body
			again := received.through(t, watcher).decision
			if !again.Allowed() || slices.Contains(again.Details.RequestedTools, name) || got.status != x.Status {
				t.Fatalf("line %d: status %d, and the client reads %s: %+v", i+1, got.status, again.Calls, again.Findings)
			}
			if isKeptByVendor(&x) && !strings.Contains(got.body, "toolgate_blocked") {
				explained++
				continue
			}
			replaced++
			isAsExpected := slices.EqualFunc(again.Calls, original.Calls, func(call, was policy.Call) bool {
				if was.Name == name {
					return isStandInFor(call, name, &got.decision)
				}
				return call.Name == was.Name && string(call.Arguments) == string(was.Arguments)
			})
			if !isAsExpected || isKeptByVendor(&x) {
				t.Errorf("line %d (%s), with %s denied: the client reads %.300s", i+1, x.Path, name, fmt.Sprintf("%s", again.Calls))
			}
		}
	}
	t.Logf("%d responses: %d denials got stand-ins, and %d were explained", responses, replaced, explained)
}
