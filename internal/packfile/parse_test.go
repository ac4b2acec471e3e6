package packfile_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"toolgate.example/toolgate/internal/packfile"
)

// open parses text as p.yaml, beside the other files, given as names and contents in turn.
func open(t *testing.T, text string, beside ...string) *packfile.File {
	t.Helper()
	dir := t.TempDir()
	files := append([]string{"p.yaml", text}, beside...)
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	file, err := packfile.Open(filepath.Join(dir, "p.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// problems gives one line for each, without the file's name.
func problems(file *packfile.File) string {
	var lines []string
	for _, problem := range file.Problems {
		lines = append(lines, strings.TrimPrefix(problem.String(), file.Path+":"))
	}
	return strings.Join(lines, "\n")
}

func TestFilesReadAsJSON(t *testing.T) {
	for text, want := range map[string]string{
		"a: [1, '1', true, ~, 2030-01-31]":           `{"a":[1,"1",true,null,"2030-01-31"]}`,
		"[12345678901234567890.10, 0x10, .inf]":      `[12345678901234567890.10,16,".inf"]`,
		"a: &a {x: 1, z: 2}\nb: {<<: *a, x: 3}":      `{"a":{"x":1,"z":2},"b":{"x":3,"z":2}}`,
		"{<<: [{x: 1}, {x: 2, z: 3}]}":               `{"x":1,"z":3}`,
		"---\na: 1\n---\n":                           `{"a":1}`,
		"\ufeff{\"a\": \"\\ud83d\\ude00\"}":          `{"a":"😀"}`,
		"\xff\xfea\x00:\x00 \x001\x00":               `{"a":1}`,
		"{\n\t\"a\\\"\": [{}, [], null],\"b\": -1 }": `{"a\"":[{},[],null],"b":-1}`,
	} {
		file := open(t, text)
		if file.Problems != nil {
			t.Errorf("%q: %s", text, problems(file))
		} else if got := string(file.Root.JSON()); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestFaultsOfTheTextNameTheirPlaceAndCure(t *testing.T) {
	doubling := "a0: &a0 [x, x]\n"
	for i := range 24 {
		doubling += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]string{
		"# nothing\n":            "1:1: the file is empty",
		"a: 1\n---\nb: 2":        "3:1: this is a second YAML document",
		"a: 1\na: 2":             `2:1: the key "a" is already on line 1`,
		"{\"a\": 1,\n \"a\": 2}": `2:2: the key "a" is already on line 1`,
		"[a]: 1":                 "1:1: a key must be text, found a list",
		"<<: text":               "1:5: << takes a mapping, found text",
		"a: !b c":                "1:4: the tag !b is not supported",
		"a:\n\tb: 1":             "indent with spaces, not tabs",
		"a: [*_b, *]":            "a value that starts with * needs quotes",
		`a: "\d"`:                "put a value that has a backslash in single quotes",
		"```yaml\na: 1\n```":     "remove the Markdown fence",
		"a: 1\nb: \xff":          "save the file as UTF-8",
		"&a [*a]":                "nests too deep",
		doubling:                 "the file's aliases expand to over",
	} {
		got := problems(open(t, text))
		if !strings.Contains(got, want) || strings.Contains(got, "\n") {
			t.Errorf("%.40q: got %q, want %q", text, got, want)
		}
	}
}

func TestLocateFollowsAPointerAsFarAsItLeads(t *testing.T) {
	root := open(t, "a/b:\n  - x\n  - é: 1\n").Root
	for pointer, want := range map[string]string{
		"": "1:1", "/a~1b": "1:1", "/a~1b/0": "2:5", "/a~1b/1/é": "3:8", "/a~1b/1/absent": "3:5",
	} {
		at := root.Locate(pointer)
		if got := fmt.Sprint(at.Line, ":", at.Column); got != want {
			t.Errorf("%q: got %s, want %s", pointer, got, want)
		}
	}
}

// someValue returns a random value, and adds the pointers to all its parts.
func someValue(r *rand.Rand, depth int, pointer string, pointers *[]string) any {
	*pointers = append(*pointers, pointer)
	if depth == 0 {
		return []any{nil, true, -1.5, "", "1", "é: \"]\\"}[r.IntN(6)]
	}
	if r.IntN(2) == 0 {
		items := []any{}
		for i := range r.IntN(4) {
			items = append(items, someValue(r, r.IntN(depth), fmt.Sprint(pointer, "/", i), pointers))
		}
		return items
	}
	members := map[string]any{}
	for _, key := range []string{"a", "é\"", "}\\"}[:r.IntN(4)] {
		members[key] = someValue(r, r.IntN(depth), pointer+"/"+key, pointers)
	}
	return members
}

func TestJSONAndYAMLReadersAgree(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var pointers []string
		value := map[string]any{"v": someValue(r, 4, "/v", &pointers)}
		compact, _ := json.Marshal(value)
		indented, _ := json.MarshalIndent(value, "", "  ")
		block, _ := yaml.Marshal(value)
		asJSON := open(t, string(indented)).Root
		asYAML := open(t, string(indented)+"\n# a comment is not JSON").Root
		for _, root := range []*packfile.Node{asJSON, asYAML, open(t, string(block)).Root} {
			var decoded any
			if err := json.Unmarshal(root.JSON(), &decoded); err != nil {
				t.Fatal(err)
			}
			if got, _ := json.Marshal(decoded); string(got) != string(compact) {
				t.Fatalf("got %s, want %s", got, compact)
			}
		}
		for _, pointer := range pointers {
			got := asJSON.Locate(pointer)
			want := asYAML.Locate(pointer)
			if got.Line != want.Line || got.Column != want.Column {
				t.Fatalf("%s in %s: got %v, want %v", pointer, indented, got, want)
			}
		}
	}
}

func TestAFileBesideThePackIsReadOnceAndJoinsTheDigest(t *testing.T) {
	file := open(t, "a: 1", "b.yaml", "b: [1]", "broken.yaml", "b: 1\nb: 2")
	before := file.Digest()
	for range 2 {
		if got, err := file.JSONBeside("b.yaml"); string(got) != `{"b":[1]}` || err != nil {
			t.Errorf("got %s, %v", got, err)
		}
	}
	if len(file.Sources) != 2 || file.Digest() == before {
		t.Errorf("sources %v, digest %s", file.Sources, file.Digest())
	}
	for name, want := range map[string]string{"broken.yaml": "broken.yaml:2:1: ", "absent.yaml": "absent.yaml"} {
		if _, err := file.JSONBeside(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
