package replay

import (
	"os"
	"path/filepath"
	"testing"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
)

func TestABaselinesBlindRuleIsListedOnce(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	const team = "policy: {tool-validation: {declared_tools: [pay]}}"
	folder := t.TempDir()
	for name, text := range map[string]string{"a.yaml": team, "b.yaml": team, "company.yaml": "policy: {approval: {tools: {pay: {}}}}"} {
		must(os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	source := pack.Source{Paths: []string{folder}, Baseline: filepath.Join(folder, "company.yaml")}
	packs, err := source.Load(nil)
	must(err)
	e, err := engine.New(packs, engine.Options{Offline: true})
	must(err)
	t.Cleanup(func() { must(e.Close()) })
	if blind := New(e).report.Blind; len(blind) != 1 {
		t.Errorf("the rules are %+v", blind)
	}
}
