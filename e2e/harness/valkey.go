package harness

import (
	"net"
	"os/exec"
	"strings"
	"testing"
)

// StartValkey runs an empty server, and returns its URL.
func StartValkey(t testing.TB) string {
	t.Helper()
	// To Valkey, port 0 means no TCP at all.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := listener.Addr().String()
	must(t, listener.Close())
	StartValkeyAt(t, address, t.TempDir())
	return "redis://" + address
}

// StartValkeyAt runs a server with the settings that toolgate requires, on the
// data in dir. Like `make test`, it accepts redis-server in Valkey's place.
func StartValkeyAt(t testing.TB, address, dir string) *Process {
	t.Helper()
	program, err := exec.LookPath("redis-server")
	if err != nil {
		program = Program(t, "valkey-server")
	}
	host, port, _ := strings.Cut(address, ":")
	process := Command{Dir: dir, Args: []string{
		program, "--bind", host, "--port", port, "--save", "",
		"--appendonly", "yes", "--appendfsync", "always", "--maxmemory-policy", "noeviction",
	}}.Start(t)
	process.Await("Valkey to be ready", func() bool { return strings.Contains(process.Stdout(), "Ready to accept connections") })
	return process
}
