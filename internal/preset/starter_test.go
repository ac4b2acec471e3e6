package preset_test

import (
	"os"
	"path/filepath"
	"testing"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/preset"
)

func TestEveryStarterHasASummary(t *testing.T) {
	for _, starter := range preset.Starters() {
		if starter.Summary() == "" {
			t.Errorf("%s has no summary", starter.Name)
		}
	}
}

func TestEverySavedPresetLoadsAlone(t *testing.T) {
	for _, name := range preset.Names() {
		starter, _ := preset.FindStarter(name)
		text, err := starter.Text()
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), "pack.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		packs, err := pack.Load(path)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if warnings := packs[0].Warnings(); len(warnings) > 0 {
			t.Errorf("%s: %v", name, warnings)
		}
	}
}

func TestAPresetLeavesNoFileToWatch(t *testing.T) {
	source := &pack.Source{Paths: []string{"preset:briefing", filepath.Join("..", "..", "examples", "github", "pack.yaml")}}
	if _, err := source.Load(nil); err != nil {
		t.Fatal(err)
	}
	if files := source.Files(); len(files) != 1 || files[0] != source.Paths[1] {
		t.Errorf("want only the file on disk, got %v", files)
	}
}
