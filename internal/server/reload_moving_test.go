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

// teams is a server's watch on the packs a and b and a baseline.
type teams struct {
	*watched
	gate   *engine.Engine
	said   strings.Builder
	writes int
}

func declaring(team, tool string) string {
	return "match: {hosts: [" + team + ".example.org]}\npolicy: {tool-validation: {declared_tools: [" + tool + "]}}\n"
}

func newTeams(t *testing.T) *teams {
	s := &teams{watched: newWatched(t)}
	s.write("a.yaml", declaring("a", "old"))
	s.write("b.yaml", declaring("b", "old"))
	s.write("company.yaml", "policy: {tool-validation: {denied_tools: [shell]}}\n")
	source := &pack.Source{Paths: []string{s.dir}, Baseline: filepath.Join(s.dir, "company.yaml")}
	s.Watch = Watch{Files: source.Files, PerFile: true}
	s.Begin()
	packs, err := LoadReady(source)
	s.must(err)
	s.gate, err = engine.New(packs, engine.Options{})
	s.must(err)
	t.Cleanup(func() { s.must(s.gate.Close()) })
	reloader := &Reloader{Source: source, Engine: s.gate, Metrics: sinks.NewMetrics(), Notices: &s.said, AtRest: s.AtRest, Applied: func() {}}
	s.Load = reloader.Load
	return s
}

// keepWriting looks a few times, and gives a file another size before each look.
func (s *teams) keepWriting(name, text string) {
	for range 4 {
		s.writes++
		s.write(name, text+strings.Repeat("\n", s.writes))
		s.look()
	}
}

func (s *teams) rest() {
	for range 4 {
		s.look()
	}
}

func (s *teams) wantDeclared(team, tool string) {
	s.t.Helper()
	p := pack.Named(s.gate.Packs(), team)
	if p == nil || !p.Chain().Declares(tool) {
		s.t.Fatalf("pack %s does not declare %s; notices: %s", team, tool, &s.said)
	}
}

func TestAFileThatKeepsChangingDelaysNoOtherPack(t *testing.T) {
	for name, text := range map[string]string{
		"b.yaml":       declaring("b", "half"),
		"new.yaml":     declaring("new", "half"),
		"company.yaml": "policy: {tool-validation: {declared_tools: [half]}}",
	} {
		s := newTeams(t)
		s.write("a.yaml", declaring("a", "tight"))
		s.keepWriting(name, text)
		s.wantDeclared("a", "tight")
		s.wantDeclared("b", "old")
		if len(s.gate.Packs()) != 2 {
			t.Errorf("%s was loaded while it was written", name)
		}
		s.rest()
		if strings.Count(s.said.String(), "reloaded") != 2 || !s.applied {
			t.Errorf("%s was not loaded once at rest: %s", name, &s.said)
		}
	}
}

func TestAPackWaitsForTheSchemaThatItNames(t *testing.T) {
	s := newTeams(t)
	s.write("a.yaml", declaring("a", "tight"))
	s.write("b.yaml", "match: {hosts: [b.example.org]}\n"+
		"policy: {argument-validation: {}, tool-validation: {declared_tools: [pay], schemas: {pay: {$ref: pay.schema}}}}")
	s.keepWriting("pay.schema", `{"type": "object"}`)
	s.wantDeclared("a", "tight")
	s.wantDeclared("b", "old")
	s.rest()
	s.wantDeclared("b", "pay")
}

func TestNoPackIsRemovedWhileAFileIsWritten(t *testing.T) {
	s := newTeams(t)
	s.must(os.Remove(filepath.Join(s.dir, "b.yaml")))
	s.keepWriting("renamed.yaml", declaring("b", "new"))
	s.wantDeclared("b", "old")
	s.rest()
	s.wantDeclared("renamed", "new")
}

func TestAPackThatIsGoneForOneLookStays(t *testing.T) {
	s := newTeams(t)
	s.write("a.yaml", declaring("a", "tight"))
	s.look()
	s.must(os.Remove(filepath.Join(s.dir, "b.yaml")))
	s.look()
	s.wantDeclared("a", "tight")
	s.wantDeclared("b", "old")
	s.rest()
	if len(s.gate.Packs()) != 1 {
		t.Errorf("the pack was never removed: %s", &s.said)
	}
}

func TestABrokenFileIsNotMendedByBeingWritten(t *testing.T) {
	for _, name := range []string{"b.yaml", "company.yaml"} {
		s := newTeams(t)
		s.write(name, "policy: 1")
		s.rest()
		s.write("a.yaml", declaring("a", "tight"))
		s.keepWriting(name, "policy: 2")
		s.wantDeclared("a", "tight")
		if said := s.said.String(); strings.Contains(said, "loads again") || strings.Count(said, "reload failed") != 1 {
			t.Errorf("%s: %s", name, said)
		}
	}
}
