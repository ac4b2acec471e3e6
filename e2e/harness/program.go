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
		missing(t, "%s is missing: put it on PATH, set $%s, or run `make test`", name, variable)
	}
	return path
}

// Python returns the interpreter that has e2e/python/requirements.txt installed.
// Without it the test ends as it does without a Program.
func Python(t testing.TB) string {
	t.Helper()
	path, err := exec.LookPath(Path(".tools", "venv", "bin", "python"))
	if err != nil {
		missing(t, "the tests' Python packages are missing: run `make test` (%v)", err)
	}
	return path
}

func missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("TOOLGATE_E2E") == "required" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// binDir holds the built programs while Main runs.
var binDir string

// Main runs a package's tests and removes the programs that they shared. Call it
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

var buildToolgate, buildBriefing = builder("./cmd/toolgate"), builder("./examples/briefing")

// builder builds a command of the checkout, once per test run.
func builder(pkg string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		if binDir == "" {
			return "", errors.New("TestMain must call harness.Main")
		}
		binary := filepath.Join(binDir, filepath.Base(pkg))
		cmd := exec.Command("go", "build", "-o", binary, pkg) //nolint:gosec // The folder is our own.
		cmd.Dir = Path()
		if output, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("building %s: %w\n%s", pkg, err, output)
		}
		return binary, nil
	})
}

// Binary returns toolgate, built from the checkout.
func Binary(t testing.TB) string {
	t.Helper()
	binary, err := buildToolgate()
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
