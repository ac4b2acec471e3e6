package pack

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const anyPolicy = "policy: {tool-validation: {declared_tools: [a]}}\n"

// team is a pack's text, with a name@version and a host.
func team(label, host string) string {
	name, version, _ := strings.Cut(label, "@")
	return fmt.Sprintf("pack: {name: %q, version: %q}\nmatch: {hosts: [%s]}\n%s", name, version, host, anyPolicy)
}

// files are texts by name. gone deletes one.
type files map[string]string

const gone = "(gone)"

type folder struct {
	t       *testing.T
	dir     string
	source  *Source
	inForce []*Pack
}

func newFolder(t *testing.T, texts files) *folder {
	f := &folder{t: t, dir: t.TempDir()}
	f.source = &Source{Paths: []string{f.dir}}
	f.write(texts)
	return f
}

func (f *folder) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *folder) write(texts files) {
	for name, text := range texts {
		path := filepath.Join(f.dir, name)
		if text == gone {
			f.must(os.Remove(path))
			continue
		}
		f.must(os.MkdirAll(filepath.Dir(path), 0o700))
		f.must(os.WriteFile(path+".new", []byte(text), 0o600))
		f.must(os.Rename(path+".new", path))
	}
}

func (f *folder) start() *folder {
	f.t.Helper()
	var err error
	f.inForce, err = f.source.Load(nil)
	f.must(err)
	return f
}

// reload wants the packs in force, with ~ after one that only a name can choose,
// and then the broken files, each after a "!". A second reload must change nothing.
func (f *folder) reload(texts files, want string) {
	f.t.Helper()
	f.write(texts)
	for range 2 {
		update := f.source.Reload(f.inForce, Limits{})
		f.inForce = update.Packs
		var got []string
		for _, p := range update.Packs {
			got = append(got, p.label+map[bool]string{true: "~"}[p.byNameOnly])
		}
		slices.Sort(got)
		for _, failure := range update.Failures {
			got = append(got, "!"+strings.TrimPrefix(strings.TrimPrefix(failure.Path, f.dir), "/"))
		}
		if strings.Join(got, " ") != want {
			f.t.Fatalf("after %q: got %q, want %q: %v", texts, got, want, update.Failures)
		}
	}
}

func TestPacksFailAlone(t *testing.T) {
	type step struct {
		texts files
		want  string
	}
	for name, steps := range map[string][]step{
		"a typo":       {{files{"b.yaml": "polcy: {}", "c.yaml": team("c@2", "c")}, "b@1 c@2 !b.yaml"}, {files{"b.yaml": team("b@2", "b")}, "b@2 c@2"}},
		"cut short":    {{files{"b.yaml": "", "c.yaml": team("c@2", "c")[:40]}, "b@1 c@1 !b.yaml !c.yaml"}},
		"removed":      {{files{"b.yaml": gone}, "c@1"}, {files{"c.yaml": gone}, "c@1 !"}},
		"a new broken": {{files{"b.yaml": gone, "x.yaml": "{"}, "b@1 c@1 !x.yaml"}, {files{"x.yaml": gone}, "c@1"}},
		"file renamed": {{files{"b.yaml": gone, "z.yaml": team("b@2", "b"), "c.yaml": "{"}, "b@2 c@1 !c.yaml"}, {files{"z.yaml": "{"}, "b@2 c@1 !c.yaml !z.yaml"}},
		"pack renamed": {{files{"b.yaml": team("x@1", "b"), "c.yaml": "{"}, "b@1~ c@1 x@1 !c.yaml"}, {files{"c.yaml": team("c@1", "c")}, "c@1 x@1"}},
		"both renamed": {
			{files{"b.yaml": gone, "x.yaml": team("x@1", "b"), "c.yaml": "{"}, "b@1 c@1 !c.yaml !x.yaml"},
			{files{"c.yaml": team("c@1", "c")}, "c@1 x@1"},
		},
		"same match": {
			{files{"a.yaml": team("a@1", "B"), "z.yaml": team("z@1", "z, b")}, "b@1 c@1 !a.yaml !z.yaml"},
			{files{"b.yaml": team("b@2", "b")}, "b@2 c@1 !a.yaml !z.yaml"},
			{files{"b.yaml": gone, "y.yaml": team("b@3", "b")}, "b@3 c@1 !a.yaml !z.yaml"},
		},
		"same name":       {{files{"a.yaml": team("b@9", "a"), "b.yaml": team("b@2", "b"), "z.yaml": team("b@8", "z")}, "b@2 c@1 !a.yaml !z.yaml"}},
		"a match taken":   {{files{"b.yaml": team("b@2", "c"), "c.yaml": team("c@2", "c")}, "b@1 c@2 !b.yaml"}},
		"two newcomers":   {{files{"x.yaml": team("x@1", "x"), "y.yaml": team("y@1", "x")}, "b@1 c@1 !x.yaml !y.yaml"}},
		"matches swapped": {{files{"b.yaml": team("b@2", "c"), "c.yaml": team("c@2", "b"), "x.yaml": "{"}, "b@2 c@2 !x.yaml"}},
		"files swapped":   {{files{"b.yaml": team("c@2", "c"), "c.yaml": team("b@2", "b")}, "b@2 c@2"}},
		"half a swap":     {{files{"b.yaml": team("b@2", "c"), "c.yaml": "{"}, "b@1 c@1 !b.yaml !c.yaml"}},
		"a chain":         {{files{"a.yaml": team("a@1", "b"), "b.yaml": team("b@2", "c")}, "b@1 c@1 !a.yaml !b.yaml"}},
		"emptied JSON":    {{files{"j.json": `{"match": {"hosts": ["j"]}, "policy": {"tool-validation": {}}}`}, "b@1 c@1 j"}, {files{"j.json": "{}"}, "b@1 c@1 j !j.json"}},
		"no match":        {{files{"m.yaml": anyPolicy}, "b@1 c@1 m"}, {files{"a.yaml": anyPolicy}, "a~ b@1 c@1 m"}, {files{"m.yaml": gone}, "a b@1 c@1"}},
		"a schema": {
			{files{"r.yaml": "policy: {tool-validation: {schemas: {a: {$ref: s.yaml}}}}", "s.yaml": "type: object"}, "b@1 c@1 r"},
			{files{"s.yaml": "{", "b.yaml": team("b@2", "b")}, "b@2 c@1 r !r.yaml"},
			{files{"s.yaml": "type: object", "r.yaml": "{"}, "b@2 c@1 r !r.yaml"},
		},
		"a pack named as keys": {{files{"x.yaml": anyPolicy + "identity: {jwt: {issuer: i, audience: a, jwks: b.yaml}}", "b.yaml": team("b@2", "b")}, "b@2 c@1 !x.yaml"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t, files{"b.yaml": team("b@1", "b"), "c.yaml": team("c@1", "c")}).start()
			for _, step := range steps {
				f.reload(step.texts, step.want)
			}
		})
	}
}

func TestAFolderThatCannotBeReadRemovesNoPack(t *testing.T) {
	f := newFolder(t, files{"one/a.yaml": team("a@1", "a"), "two/b.yaml": team("b@1", "b")})
	f.source.Paths = []string{f.dir + "/one", f.dir + "/two"}
	f.start()
	f.must(os.Rename(f.dir+"/one", f.dir+"/away"))
	f.reload(files{"two/b.yaml": team("b@2", "b")}, "a@1 b@2 !one")
}

func TestOnlyWhatChangedIsCompiled(t *testing.T) {
	f := newFolder(t, files{"a.yaml": team("a@1", "a"), "b.yaml": team("b@1", "b")}).start()
	before := f.inForce
	compiled := f.source.compiled[f.dir+"/a.yaml"]
	f.reload(files{"a.yaml": team("a@1", "a"), "b.yaml": team("b@2", "b")}, "a@1 b@2")
	if f.inForce[0] != before[0] || f.source.compiled[f.dir+"/a.yaml"] != compiled {
		t.Error("a pack that was written again as it was has been compiled again")
	}

	path := f.dir + "/b.yaml"
	info, err := os.Stat(path)
	f.must(err)
	f.must(errors.Join(os.WriteFile(path, []byte(team("b@3", "b")), 0o600), os.Chtimes(path, info.ModTime(), info.ModTime())))
	f.source.Reread()
	f.reload(nil, "a@1 b@3")
}

func TestTheSameMatchIsAnError(t *testing.T) {
	for _, c := range []struct {
		one, other string
		clashes    bool
	}{
		{"hosts: [a, b], paths: [/x, /y]", "paths: [/y, /x, /x], hosts: [B, a]", true},
		{"hosts: [a, b], paths: [/x, /y]", "hosts: [b, c], paths: [/y, /z]", true},
		{"hosts: [a]", "hosts: [a], paths: ['*']", true},
		{"hosts: ['*.a']", "hosts: ['**.A']", true},
		{"hosts: [a]", "hosts: ['a:443']", true},
		{"paths: [/x]", "paths: [/X/]", true},
		{"", "hosts: ['*']", true},
		{"", "", false},
		{"hosts: ['a:1']", "hosts: ['a:2']", false},
		{"hosts: ['*.a']", "hosts: ['*.a:1']", false},
		{"hosts: [a]", "hosts: [a], paths: ['/*']", false},
		{"hosts: [a], paths: [/x]", "hosts: [b], paths: [/x]", false},
		{"paths: ['/x/*']", "paths: ['/x/y/*']", false},
	} {
		f := newFolder(t, files{"a.yaml": anyPolicy + "match: {" + c.one + "}", "b.yaml": anyPolicy + "match: {" + c.other + "}"})
		_, err := Load(f.dir)
		if (err != nil) != c.clashes || (c.clashes && !strings.Contains(err.Error(), "has the same match")) {
			t.Errorf("%v: got %v", c, err)
		}
	}
}

func TestAPackInASubfolderDrawsAWarning(t *testing.T) {
	f := newFolder(t, files{
		"..1/a.yaml": team("a@1", "a"), "..1/linked/b.yaml": anyPolicy, "teams/deep/c.yml": anyPolicy, "also/d.yaml": team("d@1", "d"),
		"schemas/s.json": `{"type": "object"}`, "tests/a_test.yaml": anyPolicy, "tests/request.json": `{"policy": "x"}`, "real/e.yaml": team("e@1", "e"),
	})
	for link, target := range map[string]string{"..data": "..1", "a.yaml": "..data/a.yaml", "linked": "..data/linked", "e.yaml": "real/e.yaml"} {
		f.must(os.Symlink(target, filepath.Join(f.dir, link)))
	}
	f.source.Paths = append(f.source.Paths, f.dir+"/also")
	warnings := f.start().inForce[0].Warnings()
	if len(warnings) != 2 || !strings.Contains(warnings[0], "linked/b.yaml") || !strings.Contains(warnings[1], "deep/c.yml") {
		t.Errorf("got %q", warnings)
	}
}

func TestTheBaselineReloadsWithTheRest(t *testing.T) {
	baseline := func(version string) string { return "pack: {version: '" + version + "'}\n" + anyPolicy }
	f := newFolder(t, files{"a.yaml": team("a@1", "a"), "b.yaml": team("b@1", "b"), "base.yaml": "{"})
	f.source.Baseline = f.dir + "/./base.yaml"
	if _, err := f.source.Load(nil); err == nil {
		t.Fatal("a broken baseline loaded")
	}
	wantUnder := func(label string) {
		t.Helper()
		for _, p := range f.inForce {
			if p.Baseline().Label() != label {
				t.Errorf("%s is under %s, want %s", p.label, p.Baseline().Label(), label)
			}
		}
	}
	f.write(files{"base.yaml": baseline("1")})
	f.start()
	f.reload(files{"base.yaml": baseline("2"), "a.yaml": "{", "b.yaml": gone}, "a@1 b@1 !a.yaml")
	wantUnder("base@2")
	f.reload(files{"base.yaml": "", "a.yaml": team("a@2", "a")}, "a@2 b@1 !./base.yaml")
	wantUnder("base@2")
	f.reload(files{"base.yaml": gone}, "a@2 b@1 !./base.yaml")
	wantUnder("base@2")
}
