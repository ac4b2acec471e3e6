package server

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/sinks"
)

func TestReloadsSayEachThingOnce(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	const plain, stateful = "policy: {tool-validation: {declared_tools: [a]}}", "policy: {idempotency: {tools: {a: {keep: 1h}}}}"
	p := filepath.Join(t.TempDir(), "pack.yaml")
	volume := filepath.Join(t.TempDir(), "volume")
	must(os.WriteFile(p, []byte(plain), 0o600))
	source := &pack.Source{Paths: []string{p}}
	packs, err := LoadReady(source)
	must(err)
	gate, err := engine.New(packs, engine.Options{Store: filepath.Join(volume, "store")})
	must(err)
	defer gate.Close()
	var said strings.Builder
	loader := &Reloader{Source: source, Engine: gate, Metrics: sinks.NewMetrics(), Notices: &said, Applied: func() {}}

	loadThrice := func(text string, final bool, reloads, failures int) {
		t.Helper()
		must(os.WriteFile(p, []byte(text), 0o600))
		for range 3 {
			if loader.Load()() != final {
				t.Errorf("%s: want final to be %v", text, final)
			}
		}
		if strings.Count(said.String(), "reloaded") != reloads || strings.Count(said.String(), "reload failed") != failures {
			t.Errorf("%s: want %d reloads and %d failures, got: %s", text, reloads, failures, &said)
		}
		said.Reset()
	}
	loadThrice(plain, true, 0, 0)
	loadThrice("policy: 1", true, 0, 1)
	loadThrice(plain, true, 1, 0)
	loadThrice(stateful, false, 0, 1)
	must(os.Mkdir(volume, 0o700))
	loadThrice(stateful, true, 1, 0)
}
