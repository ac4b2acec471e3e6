package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/testutil/corpus"
)

func TestRecordedCallsGetTheirVerdicts(t *testing.T) {
	calls := corpus.JudgedCalls(t)
	// Names repeat with different schemas, so each call's id names its tool.
	schemas := make([]string, len(calls))
	for i, call := range calls {
		schemas[i] = fmt.Sprintf("%q:%s", call.ID, call.Schema)
	}
	engine := engineFor(t, `{"policy":{"argument-validation":{"require_schema":true},
		"tool-validation":{"declared_tools":["*"],"schemas":{`+strings.Join(schemas, ",\n")+`}}}}`)
	for _, call := range calls {
		want := "invalid_arguments"
		if call.Valid {
			want = "allow"
		}
		if d := post(engine, mcpCall(call.ID, string(call.Arguments))); outcome(d) != want {
			t.Errorf("%s (%s): got %s, want %s; findings: %+v", call.ID, call.Name, outcome(d), want, d.Findings)
		}
	}
}
