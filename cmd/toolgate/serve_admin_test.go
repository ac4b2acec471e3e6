package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
)

func TestTheLackOfAnAdminListenerIsReportedOnce(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"a", "b"} {
		text := "match: {hosts: [" + name + ".test]}\npolicy: {approval: {tools: {pay: {}}}}\n"
		if err := os.WriteFile(filepath.Join(folder, name+".yaml"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	packs, err := pack.Load(folder)
	if err != nil {
		t.Fatal(err)
	}
	e, err := engine.New(packs, engine.Options{Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })

	s := &serving{serveCommand: &serveCommand{}, engine: e}
	var warnings strings.Builder
	for range 2 { // the start, and a reload
		if err := s.checkAdmin(&warnings); err != nil {
			t.Fatal(err)
		}
	}
	if strings.Count(warnings.String(), "without --admin") != 1 {
		t.Errorf("the warnings are %q", warnings.String())
	}
}
