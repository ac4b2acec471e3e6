package learn

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

// printed is what the command would write.
type printed struct{ pack, warnings string }

func learnedBeside(t *testing.T, old *Old, files ...string) (p printed) {
	t.Helper()
	learner := New(func(warning string) { p.warnings += warning + "\n" })
	for _, file := range files {
		if err := learner.Read("file", strings.NewReader(file)); err != nil {
			t.Fatal(err)
		}
	}
	p.pack = learner.Pack(old)
	return p
}

func learned(t *testing.T, files ...string) printed {
	t.Helper()
	return learnedBeside(t, &Old{}, files...)
}

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "pack.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

type gate struct {
	*testing.T
	engine *engine.Engine
}

func enforce(t *testing.T, text string) gate {
	t.Helper()
	packs, err := pack.Load(saved(t, text))
	if err != nil {
		t.Fatalf("%v\n%.4000s", err, text)
	}
	made, err := engine.New(packs, engine.Options{Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = made.Close() })
	return gate{t, made}
}

// wants checks a body's code, which is empty if it is allowed.
func (g gate) wants(code decision.Code, body string) {
	g.Helper()
	if d := g.engine.Check(g.Context(), &engine.Request{Path: "/", Body: []byte(body)}); d.Code != code {
		g.Errorf("want %q for %.300s, got %q: %+v", code, body, d.Code, d.Findings)
	}
}

func call(name, arguments string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":` + strictjson.Quote(name) + `,"arguments":` + arguments + `}}`
}

func defined(name, schema string) string {
	return `{"name":` + strictjson.Quote(name) + `,"inputSchema":` + schema + `}`
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%.3000s", part, text)
		}
	}
}
