package postgrestest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// nobody is the user and group that run the server for root, as which it does not start.
const nobody = 65534

func isRoot() bool { return os.Geteuid() == 0 }

// installed returns the folder of postgres and initdb, or "".
func installed() string {
	if path, err := exec.LookPath("postgres"); err == nil {
		target, _ := filepath.EvalSymlinks(path) // LookPath has just followed it
		return filepath.Dir(target)
	}
	debians, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres") // the pattern is valid
	if len(debians) == 0 {
		return ""
	}
	return filepath.Dir(debians[len(debians)-1])
}

func require(t testing.TB) {
	t.Helper()
	if installed() != "" {
		return
	}
	const missing = "postgres is not on PATH: `make test` installs one"
	if os.Getenv("TOOLGATE_E2E") == "required" {
		t.Fatal(missing)
	}
	t.Skip(missing)
}

// newFolder returns one that the server's user owns.
func newFolder() (string, error) {
	if !isRoot() {
		return os.MkdirTemp("", "postgrestest")
	}
	folder, err := os.MkdirTemp("/tmp", "pg") // root's TMPDIR may be closed to others
	if err != nil {
		return "", err
	}
	return folder, os.Chown(folder, nobody, nobody)
}

// reachPrograms finds the programs, and copies an installation that lies where
// only root can read it, such as a checkout's .tools in root's home.
func (c *cluster) reachPrograms() error {
	c.programs = installed()
	if !isRoot() || c.command("postgres", "--version").Run() == nil {
		return nil
	}
	original := filepath.Dir(c.programs)
	moved := filepath.Join(c.folder, "pg")
	said, err := exec.Command("cp", "-R", original, moved).CombinedOutput() //nolint:gosec // the test's own server
	if err != nil {
		return fmt.Errorf("copying PostgreSQL: %w\n%s", err, said)
	}
	c.programs = filepath.Join(moved, "bin")
	return errors.Join(
		relocate(filepath.Join(c.programs, "postgres"), original, moved),
		relocate(filepath.Join(c.programs, "initdb"), original, moved))
}

// relocate rewrites the folder that is compiled into a program. Slashes keep its length.
func relocate(program, original, moved string) error {
	if len(moved) > len(original) {
		return fmt.Errorf("user %d cannot read %s: install PostgreSQL elsewhere", nobody, original)
	}
	code, err := os.ReadFile(program)
	if err != nil {
		return err
	}
	padded := strings.Repeat("/", len(original)-len(moved)) + moved
	// A process that another test forked meanwhile would keep the file open, and so from running.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(program, bytes.ReplaceAll(code, []byte(original), []byte(padded)), 0o755) //nolint:gosec // a program
}

func (c *cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(c.programs, program), args...) //nolint:gosec // the test's own server
	cmd.Dir = c.folder
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC0"}
	if isRoot() {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}
