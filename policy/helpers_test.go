package policy_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

// writeFiles takes names and contents in turn, and returns their folder.
func writeFiles(t testing.TB, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func engineWith(t testing.TB, options policy.Options, files ...string) *policy.Engine {
	t.Helper()
	packs, err := policy.Load(writeFiles(t, files...))
	if err != nil {
		t.Fatal(err)
	}
	engine, err := policy.NewEngine(packs, options)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

func engineFor(t testing.TB, pack string, beside ...string) *policy.Engine {
	t.Helper()
	return engineWith(t, policy.Options{}, append([]string{"pack.yaml", pack}, beside...)...)
}

func offer(names ...string) string {
	tools := make([]string, len(names))
	for i, name := range names {
		tools[i] = fmt.Sprintf(`{"type":"function","function":{"name":%q}}`, name)
	}
	return `{"model":"m","tools":[` + strings.Join(tools, ",") + `]}`
}

func mcpCall(name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, name, arguments)
}

func post(engine *policy.Engine, body string) policy.Decision {
	return engine.Check(context.Background(), policy.Request{Path: "/v1/chat/completions", Body: []byte(body)})
}

// outcome is "allow", the code of a refusal, or "shadow " and the code.
func outcome(d policy.Decision) string {
	switch {
	case d.ShadowVerdict != "" && d.Allowed():
		return "shadow " + string(d.Code)
	case d.Allowed():
		return "allow"
	default:
		return string(d.Code)
	}
}

func expect(t testing.TB, d policy.Decision, want string) {
	t.Helper()
	if got := outcome(d); got != want {
		t.Errorf("got %s, want %s; findings: %+v", got, want, d.Findings)
	}
}
