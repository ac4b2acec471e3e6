package policy_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/schema"
	"toolgate.example/toolgate/internal/strictjson"
)

func TestTheSchemaAcceptsEveryPackAndNoMisspeltKey(t *testing.T) {
	compiled, faults := schema.Compile(pack.Schema(), nil)
	if faults != nil {
		t.Fatal(faults)
	}
	fits := func(text string) bool {
		file, err := packfile.Open(filepath.Join(writeFiles(t, "pack.yaml", text), "pack.yaml"))
		if err != nil || file.Root == nil {
			t.Fatalf("%v: %s", err, text)
		}
		value, _ := strictjson.Parse(file.Root.JSON())
		tree, _ := value.Decode(new(math.MaxInt))
		return compiled.Validate(t.Context(), tree) == nil
	}
	files, _ := filepath.Glob("../examples/*/pack.yaml")
	pages, _ := filepath.Glob("../docs/*.md")
	isPack := regexp.MustCompile(`(?m)^policy:`)
	key := regexp.MustCompile(`(?m)^( {0,4})([a-z_-]+):`)
	packs := 0
	for _, path := range append(append(files, pages...), "../README.md") {
		content, _ := os.ReadFile(path)
		for _, text := range strings.Split(strings.ReplaceAll(string(content), "```yaml", "```"), "```") {
			if !isPack.MatchString(text) {
				continue
			}
			packs++
			if !fits(text) {
				t.Errorf("a pack in %s is refused:\n%s", path, text)
			}
			for _, at := range key.FindAllStringIndex(text, -1) {
				if misspelt := text[:at[1]-1] + "x" + text[at[1]-1:]; fits(misspelt) {
					t.Errorf("%s: %sx is accepted", path, text[at[0]:at[1]-1])
				}
			}
		}
	}
	if packs < 10 {
		t.Errorf("only %d packs were found", packs)
	}
}

func TestTheExamplesPointAtTheCurrentSchema(t *testing.T) {
	if stored, _ := os.ReadFile("../examples/pack.schema.json"); !bytes.Equal(stored, pack.Schema()) {
		t.Error("run: go run ./cmd/toolgate schema > examples/pack.schema.json")
	}
	files, _ := filepath.Glob("../examples/*/pack.yaml")
	for _, path := range files {
		if text, _ := os.ReadFile(path); !bytes.HasPrefix(text, []byte("# yaml-language-server: $schema=../pack.schema.json\n")) {
			t.Errorf("%s does not point editors at the schema", path)
		}
	}
}
