package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/packfile"
)

var addPromises = flag.Bool("add-promises", false, "add what is new to testdata/promises.list")

func TestNothingThatWasPromisedIsLost(t *testing.T) {
	const file = "testdata/promises.list"
	stored, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var loaded packfile.Schema
	if err := json.Unmarshal([]byte(strings.ReplaceAll(string(pack.Schema()), `"additionalProperties": false`, `"additionalProperties": null`)), &loaded); err != nil {
		t.Fatal(err)
	}
	offered := slices.Concat(goNames(t), flagsOf(kong.Must(&commands{}, kong.Name("toolgate")).Model.Node), keysOf("key ", &loaded), wireNames(t))
	promised := strings.FieldsFunc(string(stored), func(c rune) bool { return c == '\n' })
	for _, line := range promised {
		if !slices.Contains(offered, line) {
			t.Errorf("this is promised, and is gone or changed: %s", line)
		}
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, offered))))
	if *addPromises {
		err = os.WriteFile(file, []byte(strings.Join(all, "\n")+"\n"), 0o600)
	} else if len(all) > len(promised) {
		err = fmt.Errorf("%d names are new; run: go test ./cmd/toolgate -run Promised -add-promises", len(all)-len(promised))
	}
	if err != nil {
		t.Error(err)
	}
}

func goNames(t *testing.T) (lines []string) {
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(name string) (io.ReadCloser, error) {
		file, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", name).Output() //nolint:gosec // the names are below
		if err != nil {
			return nil, err
		}
		return os.Open(strings.TrimSpace(string(file)))
	})
	for _, name := range []string{"policy", "policy/decision", "extauthz"} {
		pkg, err := compiled.Import("toolgate.example/toolgate/" + name)
		if err != nil {
			t.Fatal(err)
		}
		for _, member := range pkg.Scope().Names() {
			lines = append(lines, describe("go "+path.Base(name)+".", pkg.Scope().Lookup(member), "")...)
		}
	}
	return lines
}

var parameterName = regexp.MustCompile(`(\(|, )\w+ `)

func describe(prefix string, object types.Object, tag string) []string {
	if !object.Exported() {
		return nil
	}
	name := prefix + object.Name()
	switch object := object.(type) {
	case *types.Const:
		return []string{name + " = " + object.Val().ExactString()}
	case *types.TypeName:
		lines := []string{name}
		fields, _ := object.Type().Underlying().(*types.Struct)
		for i := 0; fields != nil && i < fields.NumFields(); i++ {
			lines = append(lines, describe(name+".", fields.Field(i), fields.Tag(i))...)
		}
		for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
			lines = append(lines, describe(name+".", method.Obj(), "")...)
		}
		return lines
	}
	kind := parameterName.ReplaceAllString(types.TypeString(object.Type(), (*types.Package).Name), "$1")
	if strings.Contains(kind, "recording.") || strings.Contains(kind, "httpbody.") { // which no other program can name
		return nil
	}
	return []string{strings.TrimSpace(name + " " + kind + " " + tag)}
}

func flagsOf(node *kong.Node) []string {
	if node.Hidden {
		return nil
	}
	command := "command " + strings.TrimSpace(node.FullPath())
	lines := []string{command}
	for _, flag := range node.Flags {
		lines = append(lines, command+" --"+flag.Name)
	}
	for _, child := range node.Children {
		lines = append(lines, flagsOf(child)...)
	}
	return lines
}

func keysOf(at string, schema *packfile.Schema) (lines []string) {
	if schema == nil {
		return nil
	}
	for _, choice := range schema.Enum {
		lines = append(lines, at+" = "+choice)
	}
	for key, member := range schema.Properties {
		lines = append(append(lines, at+"/"+key), keysOf(at+"/"+key, member)...)
	}
	return slices.Concat(lines, keysOf(at+"/*", schema.Others), keysOf(at+"/#", schema.Items))
}

// wireNames finds routes, headers and metrics in the source.
func wireNames(t *testing.T) (lines []string) {
	sources, _ := filepath.Glob("../../internal/*/*.go")
	for _, source := range slices.DeleteFunc(sources, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		text, err := os.ReadFile(source)
		if err != nil {
			t.Fatal(err)
		}
		for kind, pattern := range map[string]string{
			"route ": `"((?:GET|POST) /(?:api|v1|\w+z|metrics)[^"]*)"`, "header x-toolgate-": `\{Prefix \+ "([\w-]+)"`, "metric ": `Name: "(toolgate_\w+)"`,
		} {
			for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1) {
				lines = append(lines, kind+match[1])
			}
		}
	}
	return lines
}
