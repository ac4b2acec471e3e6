package policy_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/testutil/corpus"
	"toolgate.example/toolgate/policy"
)

func recorded(x *corpus.Exchange, seed uint64) exchange {
	return exchange{
		request: policy.Request{Host: x.Host, Path: x.Path, Body: []byte(x.Request)},
		status:  x.Status, header: http.Header{"Content-Type": {x.ResponseType}},
		body: x.Response + string(x.BinaryResponse), cuts: rand.New(rand.NewPCG(seed, 4)),
	}
}

func labelled(x *corpus.Exchange) []corpus.Call {
	calls := slices.Clone(x.Called)
	for _, call := range x.CalledHosted {
		calls = append(calls, corpus.Call{Name: "builtin:" + call.Name, Arguments: call.Arguments})
	}
	return calls
}

func decoded(arguments string) (tree any) {
	if arguments == "" {
		arguments = "{}"
	}
	if json.Unmarshal([]byte(arguments), &tree) != nil {
		return map[string]any{"input": arguments}
	}
	return tree
}

func TestRecordedResponsesHoldTheLabelledCallsAndPassUnchanged(t *testing.T) {
	engine := engineFor(t, "policy: {tool-validation: {allow_undeclared: true, enforce_at: proposal}}")
	for i, x := range corpus.Traffic(t) {
		for seed := range uint64(3) {
			sent := recorded(&x, seed)
			got := sent.through(t, engine)
			if got.body != sent.body || got.status != x.Status {
				t.Fatalf("line %d was changed: %+v", i+1, got.decision.Findings)
			}
			if !slices.EqualFunc(got.decision.Calls, labelled(&x), func(found policy.Call, label corpus.Call) bool {
				return found.Name == label.Name && reflect.DeepEqual(decoded(string(found.Arguments)), decoded(label.Arguments))
			}) {
				t.Errorf("line %d: found %s, want %s", i+1, got.decision.Calls, labelled(&x))
				break
			}
		}
	}
}

// What leaves is a start of the response in which no call can be found, and
// then an error. So no byte of the call is in it.
func TestNothingOfADeniedRecordedCallComesOut(t *testing.T) {
	watcher := engineFor(t, "policy: {tool-validation: {allow_undeclared: true, enforce_at: proposal}}")
	denied := 0
	for i, x := range corpus.Traffic(t) {
		for _, call := range labelled(&x) {
			sent := recorded(&x, uint64(i))
			got := sent.through(t, engineFor(t, fmt.Sprintf(
				"policy: {tool-validation: {allow_undeclared: true, enforce_at: proposal, denied_tools: [%q]}}", call.Name)))
			denied++
			if outcome(got.decision) != "denied_tool" || !strings.Contains(got.body, "Blocked by toolgate") {
				t.Fatalf("line %d: %s", i+1, outcome(got.decision))
			}
			shared := 0
			for shared < len(got.body) && shared < len(sent.body) && got.body[shared] == sent.body[shared] {
				shared++
			}
			if len(got.body)-shared > 1000 {
				t.Errorf("line %d: more than an error follows what was released: %s", i+1, got.body[shared:])
			}
			sent.body = got.body
			again := sent.through(t, watcher).decision
			if !again.Allowed() || slices.Contains(again.Details.RequestedTools, call.Name) {
				t.Errorf("line %d: the call to %s came out: %+v", i+1, call.Name, again.Findings)
			}
		}
	}
	t.Logf("%d calls denied", denied)
}
