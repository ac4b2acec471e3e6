package learn

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/testutil/corpus"
)

// learnedFromCorpus also holds the pack and its warnings to be the same for the lines in another order.
func learnedFromCorpus(t *testing.T, name string) printed {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(os.Getenv("TOOLGATE_CORPUS"), name))
	if err != nil {
		t.Fatal(err)
	}
	got := learned(t, string(data))
	lines := strings.Split(string(data), "\n")
	rand.New(rand.NewPCG(8, 2)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	if learned(t, strings.Join(lines, "\n")) != got {
		t.Error("another order gives another pack")
	}
	if warnings := enforce(t, got.pack).engine.Packs()[0].Warnings(); len(warnings) > 0 {
		t.Errorf("the pack draws warnings: %q", warnings)
	}
	old, err := ReadOld(saved(t, got.pack))
	if err != nil {
		t.Fatal(err)
	}
	lacks(t, learnedBeside(t, old, string(data)).pack, "policy:")
	return got
}

func TestRecordedTraffic(t *testing.T) {
	exchanges := corpus.Traffic(t)
	g := enforce(t, learnedFromCorpus(t, "traffic.jsonl").pack)
	for _, exchange := range exchanges {
		if d := g.engine.Check(t.Context(), &engine.Request{Path: exchange.Path, Body: []byte(exchange.Request)}); d.Code != "" {
			t.Errorf("%s: %+v", exchange.ID, d.Findings)
		}
	}
	g.wants("undeclared_tool", `{"tools":[{"name":"never_seen"}]}`)
}

func TestValidCallsPassTheirLearnedSchemas(t *testing.T) {
	calls := corpus.JudgedCalls(t)
	var files []string
	for _, c := range calls {
		files = append(files, defined(c.Name, string(c.Schema)))
	}
	g := enforce(t, learned(t, files...).pack)
	for _, c := range calls {
		if c.Valid {
			g.wants("", call(c.Name, string(c.Arguments)))
		}
	}
}

func TestRealServersTools(t *testing.T) {
	definitions := corpus.Definitions(t)
	got := learnedFromCorpus(t, "mcp-tools.jsonl")
	mentions(t, got.warnings, `"read_pdf" has no schema here`)
	if strings.Count(got.warnings, "has no") != 1 {
		t.Errorf("want one schema left out:\n%s", got.warnings)
	}
	g := enforce(t, got.pack)
	for _, d := range definitions {
		g.wants("", `{"tools":[{"name":"`+d.Tool.Name+`"}]}`)
	}
}
