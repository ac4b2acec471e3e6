package harness

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Program finds a program through the variable of its name ($ENVOY for envoy,
// $VALKEY_SERVER for valkey-server), then on PATH, then in .tools/bin. Without
// it the test is skipped, or fails under TOOLGATE_E2E=required.
func Program(t testing.TB, name string) string {
	t.Helper()
	variable := strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	chosen := os.Getenv(variable)
	path, err := exec.LookPath(cmp.Or(chosen, name))
	if err != nil && chosen != "" {
		t.Fatalf("$%s: %v", variable, err)
	}
	if err != nil {
		path, err = exec.LookPath(Path(".tools", "bin", name))
	}
	if err != nil {
		giveUp := t.Skipf
		if os.Getenv("TOOLGATE_E2E") == "required" {
			giveUp = t.Fatalf
		}
		giveUp("%s is missing: put it on PATH, set $%s, or run `make test`", name, variable)
	}
	return path
}

// binDir holds the toolgate binary while Main runs.
var binDir string

// Main runs a package's tests and removes the binary that they shared. Call it
// from TestMain.
func Main(m *testing.M) error {
	dir, err := os.MkdirTemp("", "toolgate-e2e-")
	if err != nil {
		return err
	}
	binDir = dir
	m.Run()
	return os.RemoveAll(dir)
}

var build = sync.OnceValues(func() (string, error) {
	if binDir == "" {
		return "", errors.New("TestMain must call harness.Main")
	}
	binary := filepath.Join(binDir, "toolgate")
	cmd := exec.Command("go", "build", "-o", binary, "./cmd/toolgate") //nolint:gosec // The folder is our own.
	cmd.Dir = Path()
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building toolgate: %w\n%s", err, output)
	}
	return binary, nil
})

// Binary returns toolgate, built from the checkout once per test run.
func Binary(t testing.TB) string {
	t.Helper()
	binary, err := build()
	must(t, err)
	return binary
}

// environment leaves out the developer's own toolgate settings.
func environment(extra []string) []string {
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "TOOLGATE_")
	})
	return append(inherited, extra...)
}
