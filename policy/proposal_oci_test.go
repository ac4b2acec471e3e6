package policy_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheCallsInAStreamOfOCIAreJudged(t *testing.T) {
	const request = `{"chatRequest":{"isStream":true,"messages":[],"tools":[{"type":"FUNCTION","name":"sql"}]}}`
	const text = `{"index":0,"message":{"role":"ASSISTANT","content":[{"type":"TEXT","text":"hi"}]}}`
	const end = `{"finishReason":"tool_calls"}`
	event := func(entry string) string { return `{"index":0,"message":{"toolCalls":[` + entry + `]}}` }
	for _, c := range []struct{ pack, tool, verb, want string }{
		{onlyNames, "sql", "DROP", "allow"},
		{onlyNames, "shell", "READ", "undeclared_tool"},
		{noDropping, "sql", "READ", "allow"},
		{noDropping, "sql", "DROP", "blocked_pattern"},
	} {
		head := fmt.Sprintf(`"name":%q,"arguments":%q`, c.tool, `{"q":"`+c.verb[:2])
		tail := fmt.Sprintf(`"arguments":%q`, c.verb[2:]+` it"}`)
		other := event(`{"id":"b","name":"sql","arguments":"{}"}`)
		for _, body := range []string{
			sse(text, event(`{"type":"FUNCTION","id":"a",`+head+`}`), event(`{"type":"FUNCTION",`+tail+`}`), end),
			sse(text, other, event(`{"id":"a",`+head+`}`), event(`{`+tail+`}`)),
			sse(text, event(`{"id":"a","function":{`+head+`}}`), event(`{"function":{`+tail+`}}`), end),
			sse(text, `{"apiFormat":"COHERE","toolCalls":[{"name":"`+c.tool+`","parameters":{"q":"`+c.verb+` it"}}]}`, end),
		} {
			got := answered(request, typeSSE, body).cutEveryWay(t, engineFor(t, c.pack), c.want)
			if c.want != "allow" && strings.Contains(got.body, "toolCalls") {
				t.Errorf("released %s", got.body)
			}
		}
	}
}
