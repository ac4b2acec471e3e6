package main

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestALocalLogKeepsOneOlderCopy(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	for _, line := range []string{"a\n", "b\n", "c\n", "d\n", "e\n"} {
		// Each line has a writer of its own, as each process does.
		if _, err := io.WriteString(boundedLog{path: path, limit: 4}, line); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string]string{path: "e\n", path + ".1": "c\nd\n"} {
		if got, err := os.ReadFile(name); string(got) != want {
			t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
		}
	}
}

func TestAnAdminAddressOfAnotherProgramIsAnError(t *testing.T) {
	other, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	_, err = openLocalConsole(other.Addr().String(), t.TempDir())
	if err == nil || !strings.Contains(err.Error(), "choose another address with --admin") {
		t.Errorf("got %v", err)
	}
}
