package policy_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"toolgate.example/toolgate/policy"
)

// problems loads a pack, and returns its errors and warnings without the folder.
func problems(t *testing.T, pack string) string {
	t.Helper()
	dir := writeFiles(t, "pack.yaml", pack)
	packs, err := policy.Load(filepath.Join(dir, "pack.yaml"))
	var lines []string
	if invalid, ok := errors.AsType[*policy.LoadError](err); ok {
		lines = invalid.Problems
	} else if err != nil {
		t.Fatal(err)
	} else {
		lines = packs[0].Warnings()
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), dir+string(filepath.Separator), "")
}

func expectProblems(t *testing.T, cases map[string]string) {
	t.Helper()
	for pack, want := range cases {
		if got := problems(t, pack); !strings.Contains(got, want) {
			t.Errorf("%s\n got: %s\nwant: %s", pack, got, want)
		}
	}
}

func TestEveryErrorIsReportedAtOnce(t *testing.T) {
	got := problems(t, `pack:
  nmae: x
  mode: shaddow
policies:
  chain: [tool-validaton]
policy:
  tool-validation:
    declared_tools: search
    allow_undeclared: true
    allow_undeclared: false
    schemas:
      search:
        properties:
          q: {type: strng}
`)
	want := regexp.MustCompile(`^pack.yaml:2:3: unknown key "nmae"; did you mean "name"\?
pack.yaml:3:9: unknown mode "shaddow"; did you mean "shadow"\?
pack.yaml:5:11: unknown policy "tool-validaton"; did you mean "tool-validation"\?
pack.yaml:7:3: tool-validation is not in policies.chain; .*
pack.yaml:8:21: declared_tools must be a list, found text
pack.yaml:10:5: the key "allow_undeclared" is already on line 9; .*
pack.yaml:12:7: warning: no arguments are checked .*
pack.yaml:14:21: the schema of "search": /properties/q/type .*must be one of .*"string".*$`)
	if !want.MatchString(got) {
		t.Errorf("got:\n%s", got)
	}
}

func TestBadPacksNameTheCause(t *testing.T) {
	const tools = "\npolicy: {tool-validation: {}}"
	validation := func(body string) string { return "policy: {tool-validation: {" + body + "}}" }
	expectProblems(t, map[string]string{
		"":                               "pack.yaml:1:1: the file is empty",
		"pack: {name: x}":                `needs the key "policy"`,
		"policy:":                        "policy is empty",
		"policy:\n\ttool-validation: {}": "pack.yaml:2:1: not valid YAML",
		"a: 1\n---" + tools:              "second YAML document",
		"a: caf\xe9":                     "save the file as UTF-8",
		"a:\u00A0b\nc: d":                "non-breaking spaces",
		"a: &a [*a]":                     "pack.yaml:1:",

		"pack: {deny_status: 200}" + tools:           "deny_status must be an HTTP error status",
		"pack: {enabled: false}" + tools:             "warning: the pack is disabled",
		"pack: {enabled: }" + tools:                  "enabled must be true or false, found nothing",
		"match: {hosts: ['https://a.test']}" + tools: "with no scheme or path",
		"match: {paths: [v1]}" + tools:               "a path starts with /",
		"routes: [{path: /x}]" + tools:               `needs the key "api"`,

		"policies: {chain: [tool-validation, tool-validation]}" + tools:          "in the chain twice",
		`{"policy": {"tool-validation": {},` + "\n" + ` "tool-validation": {}}}`: "pack.yaml:2:2: the key \"tool-validation\" is already on line 1",

		validation("denied_tools: [“shell”]"):                       "curly quotes",
		validation("declared_tools: [*_search]"):                    "needs quotes",
		validation("declared_tools: [{builtin: bash}]"):             "must be text, found a mapping",
		validation("declared_tools: ['mcp:https://example.org*']"):  "warning: a * at the end of a host",
		validation("semantic_validation: {enabled: true}"):          "needs an endpoint",
		validation("semantic_validation: {cache_ttl: 60}"):          "a duration such as",
		validation("schemas: {a: {pattern: '('}}"):                  "/pattern does not compile",
		validation("schemas: {a: {maximum: 1e100000}}"):             "the schema of \"a\"",
		validation("schemas: {a: {$ref: 'https://example.org/a'}}"): "outside the pack's folder",
		validation("schemas: {a: {$ref: ../a.json}}"):               "outside the pack's folder",
		validation("schemas: {a: {$ref: absent.json}}"):             "absent.json",
	})
}

func TestAliasesCannotExplode(t *testing.T) {
	pack := "a: &a [x, x, x, x, x, x, x, x, x]\n"
	for name := 'b'; name <= 'l'; name++ {
		pack += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+", ", 9) + "]\n"
	}
	expectProblems(t, map[string]string{pack: "aliases expand"})
}

func TestPacksAsPeopleSaveThem(t *testing.T) {
	const clean = "pack:\n  name: p\n  version: 1.10\npolicy:\n  tool-validation:\n    allow_undeclared: no\n    declared_tools: [search]\n"
	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, pack := range map[string]string{
		"clean":   clean,
		"windows": "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"utf-16":  string(wide),
		"markers": "---\n" + clean + "---\n",
		"merge":   strings.Replace(clean, "declared_tools: [search]", "<<: {declared_tools: [search], allow_undeclared: true}", 1),
		"json": "\uFEFF{\n\t\"pack\": {\"name\": \"p\", \"version\": \"1.10\"},\n\t\"policy\": {\"tool-validation\": " +
			`{"message": "\ud83d\ude00", "declared_tools": ["search"]}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			engine := engineFor(t, pack)
			expect(t, post(engine, offer("search")), "allow")
			denied := post(engine, offer("shell"))
			expect(t, denied, "undeclared_tool")
			if denied.Pack != "p@1.10" {
				t.Errorf("the pack is %q", denied.Pack)
			}
		})
	}
}

func TestAFolderHoldsMoreThanPacks(t *testing.T) {
	const pack = "policy: {tool-validation: {schemas: {a: {$ref: a.yaml}}}}"
	packs, err := policy.Load(writeFiles(t, "one.yml", pack, "a.yaml", "type: object",
		"request.json", offer("a"), "one_test.yaml", "cases: []", ".hidden.yaml", "{", "README.md", "#"))
	if err != nil || len(packs) != 1 || packs[0].Name() != "one" {
		t.Errorf("got %d packs and %v", len(packs), err)
	}
	const named = "pack: {name: same}\npolicy: {tool-validation: {}}"
	for want, files := range map[string][]string{
		"also has a pack named": {"a.yaml", named, "b.yaml", named},
		`did you mean "policy"`: {"a.yaml", named, "b.yaml", "polcy: {}"},
		"there is no pack":      {"request.json", "{}"},
	} {
		if _, err := policy.Load(writeFiles(t, files...)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// Packs that were written for the published tool-validation policy must load as they are.
func TestPublishedConfigurationsLoad(t *testing.T) {
	corpus := os.Getenv("TOOLGATE_CORPUS")
	if corpus == "" {
		t.Skip("TOOLGATE_CORPUS is not set")
	}
	page, err := os.ReadFile(filepath.Join(corpus, "..", "reference", "tool-validation.txt"))
	if err != nil {
		t.Skip(err)
	}
	packs := regexp.MustCompile(`(?s)\n\n((?:pack|policy):\n.*?)\n\n[A-Z]`).FindAllSubmatch(page, -1)
	if len(packs) != 2 {
		t.Fatalf("found %d configurations", len(packs))
	}
	for _, pack := range packs {
		expect(t, post(engineFor(t, string(pack[1])), offer("shell")), "undeclared_tool")
	}
}
