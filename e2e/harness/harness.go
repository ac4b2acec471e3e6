// Package harness starts the real programs that the end-to-end tests drive:
// toolgate as a binary, Envoy and Traefik from the shipped configurations, and
// an upstream that records what reaches it. Everything listens on loopback, on a
// port that the kernel chose, and stops when its test ends.
//
// Run the tests with -count=1: Go's test cache cannot see toolgate's sources.
package harness

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience bounds every wait. Only a failing test uses it up.
const patience = 60 * time.Second

// Path returns the absolute path of a file in the checkout.
func Path(elem ...string) string {
	return filepath.Join(checkout(), filepath.Join(elem...))
}

// checkout is the folder above this module.
var checkout = sync.OnceValue(func() string {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		log.Fatal("finding the checkout: ", err)
	}
	return filepath.Dir(filepath.Dir(strings.TrimSpace(string(module))))
})

// Eventually polls until done returns true, and fails the test if it never does.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for !done() {
		if time.Now().After(deadline) {
			t.Fatalf("gave up after %v, waiting for %s", patience, what)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// WriteFiles puts the files, by name, into a new temporary folder and returns it.
func WriteFiles(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

// Replace gives a file its text in one step.
func Replace(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.WriteFile(path+".new", []byte(text), 0o600))
	must(t, os.Rename(path+".new", path))
}

// WritePack saves one pack and returns its path.
func WritePack(t testing.TB, pack string) string {
	t.Helper()
	return filepath.Join(WriteFiles(t, map[string]string{"pack.yaml": pack}), "pack.yaml")
}

// ReadFile returns a file's text.
func ReadFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
