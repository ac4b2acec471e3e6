package policy_test

import (
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

func TestABlockedLineOfABatchLosesNoOther(t *testing.T) {
	engine := engineFor(t, noDropping)
	openAI := func(id, tool string) string {
		return `{"custom_id":"` + id + `","response":{"body":` + chatWhole(tool, `{"q":"of `+id+`"}`) + "}}\n"
	}
	anthropic := func(id, tool string) string {
		content := `[{"type":"tool_use","id":"t","name":"` + tool + `","input":{"q":"of ` + id + `"}}]`
		return `{"custom_id":"` + id + `","result":{"type":"succeeded","message":{"type":"message","content":` + content + "}}}\n"
	}
	for path, line := range map[string]func(id, tool string) string{"/v1/files/f/content": openAI, "/v1/messages/batches/b/results": anthropic} {
		x := answered("", "application/jsonl", line("a", "sql")+line("b", "shell")+line("c", "sql")+line("d", "shell"))
		x.request = policy.Request{Method: http.MethodGet, Path: path}
		got := x.through(t, engine)
		expect(t, got.decision, "denied_tool")
		lines := strings.SplitAfter(got.body, "\n")
		if len(lines) != 5 || lines[0] != line("a", "sql") || lines[2] != line("c", "sql") {
			t.Fatalf("got %s", got.body)
		}
		for id, denied := range map[string]string{"b": lines[1], "d": lines[3]} {
			if !strings.HasPrefix(denied, `{"custom_id":"`+id+`","error":`) || strings.Contains(denied, "of "+id) {
				t.Errorf("got %s", denied)
			}
		}
	}
}
