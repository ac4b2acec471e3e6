package github_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"toolgate.example/toolgate/policy"
	"toolgate.example/toolgate/policy/decision"
)

var leftOut = []string{"get_secret_scanning_alert", "list_secret_scanning_alerts", "ui_get"}

// readOnlyHints has GitHub's own word on each of its tools.
func readOnlyHints(t *testing.T) map[string]bool {
	t.Helper()
	folder := os.Getenv("TOOLGATE_CORPUS")
	if folder == "" {
		t.Skip("TOOLGATE_CORPUS does not name a folder of recorded traffic")
	}
	file, err := os.OpenInRoot(folder, "mcp-tools.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	hints := map[string]bool{}
	for lines := json.NewDecoder(file); lines.More(); {
		var record struct {
			Source string
			Tool   struct {
				Name        string
				Annotations struct{ ReadOnlyHint bool }
			}
		}
		if err := lines.Decode(&record); err != nil {
			t.Fatal(err)
		}
		if record.Source == "github/github-mcp-server" {
			hints[record.Tool.Name] = record.Tool.Annotations.ReadOnlyHint
		}
	}
	return hints
}

// judge returns a function that decides a call to a tool.
func judge(t *testing.T) func(tool string) policy.Decision {
	t.Helper()
	packs, err := policy.Load("pack.yaml")
	if err != nil {
		t.Fatal(err)
	}
	engine, err := policy.NewEngine(packs, policy.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return func(tool string) policy.Decision {
		body := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q}}`, tool)
		return engine.Check(t.Context(), policy.Request{Path: "/mcp", Body: body})
	}
}

func TestPermitsExactlyTheReadOnlyTools(t *testing.T) {
	hints := readOnlyHints(t)
	call := judge(t)
	for _, name := range leftOut {
		if got := call(name); !hints[name] || got.Code != decision.DeniedTool {
			t.Errorf("%s: want a read-only tool in denied_tools; readOnlyHint is %v, the code %q", name, hints[name], got.Code)
		}
	}
	for name, readOnly := range hints {
		if got := call(name); got.Allowed() != (readOnly && !slices.Contains(leftOut, name)) {
			t.Errorf("%s: readOnlyHint is %v, and the verdict %s", name, readOnly, got.Verdict)
		}
	}
}
