package cluster

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/e2e/harness"
)

// Files is a version of the shipped files.
type Files string

const (
	// Current is the files of the checkout.
	Current Files = "current"
	// Released is the files of the first release, which need git's history.
	Released Files = "230948e"
)

// Path returns where a file or folder such as "deploy/istio" is in this version.
func (f Files) Path(t testing.TB, path string) string {
	t.Helper()
	if f == Current {
		return harness.Path(path)
	}
	dir := t.TempDir()
	archive := filepath.Join(dir, "files.tar")
	if err := run("git", "-C", harness.Path(), "archive", "--output", archive, string(f), path); err != nil {
		t.Fatalf("a shallow clone needs `git fetch --unshallow`: %v", err)
	}
	must(t, run("tar", "-x", "-f", archive, "-C", dir))
	return filepath.Join(dir, path)
}

// Read returns a file's text in this version, after the edits.
func (f Files) Read(t testing.TB, path string, edits ...harness.Edit) string {
	t.Helper()
	return harness.Edited(t, f.Path(t, path), edits...)
}

// Module returns the folder of a Go module that modules.txt pins, for its CRDs and charts.
func Module(t testing.TB, path string) string {
	t.Helper()
	for _, pinned := range strings.Fields(harness.ReadFile(t, harness.Path("e2e", "cluster", "modules.txt"))) {
		if strings.HasPrefix(pinned, path+"@") {
			download := harness.Command{Args: []string{"go", "mod", "download", "-json", pinned}, Dir: t.TempDir(), Env: []string{"GOSUMDB=off"}}
			return gjson.Get(download.Run(t, 0), "Dir").Str
		}
	}
	t.Fatalf("modules.txt does not pin %s", path)
	return ""
}
