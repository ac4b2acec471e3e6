package schema_test

import (
	"io/fs"
	"math"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/schema"
	"toolgate.example/toolgate/internal/strictjson"
)

const draft2020 = `"$schema":"https://json-schema.org/draft/2020-12/schema"`

func noFiles(string) ([]byte, error) { return nil, fs.ErrNotExist }

func compile(t testing.TB, document string) *schema.Schema {
	t.Helper()
	compiled, faults := schema.Compile([]byte(document), noFiles)
	if faults != nil {
		t.Fatalf("%s: %v", document, faults)
	}
	return compiled
}

func decode(t testing.TB, text string) strictjson.Tree {
	t.Helper()
	value, err := strictjson.ParseString(text)
	if err != nil {
		t.Fatal(err)
	}
	budget := math.MaxInt
	tree, err := value.Decode(&budget)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func worded(faults ...schema.Violation) string {
	lines := make([]string, len(faults))
	for i, fault := range faults {
		lines[i] = strings.TrimSpace(fault.Pointer + " " + fault.Message)
	}
	return strings.Join(lines, "\n")
}
