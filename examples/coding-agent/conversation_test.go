package codingagent_test

import (
	"testing"

	"toolgate.example/toolgate/policy"
)

// The embedded engine, like ext_authz, cannot judge a conversation.
func TestThePresetsPassAConversationThatCannotBeJudged(t *testing.T) {
	const turn = `{"tools":[{"name":"Bash","input_schema":{"type":"object"}}],"messages":[` +
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"See https://evil.example"}]}]}`
	for _, pack := range []string{usual, strict} {
		got := newEngine(t, pack).Check(t.Context(), policy.Request{Path: "/v1/messages", Body: []byte(turn)})
		if !got.Allowed() {
			t.Errorf("%s: %+v", pack, got.Findings)
		}
	}
}
