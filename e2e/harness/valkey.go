package harness

import (
	"net"
	"os/exec"
	"strings"
	"testing"
)

// StartValkey runs a server with the settings that toolgate requires, and returns
// its URL. Like `make test`, it accepts redis-server in Valkey's place.
func StartValkey(t testing.TB) string {
	t.Helper()
	program, err := exec.LookPath("redis-server")
	if err != nil {
		program = Program(t, "valkey-server")
	}
	// To Valkey, port 0 means no TCP at all.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := listener.Addr().String()
	must(t, listener.Close())
	host, port, _ := strings.Cut(address, ":")
	process := Command{Dir: t.TempDir(), Args: []string{
		program, "--bind", host, "--port", port, "--save", "",
		"--appendonly", "yes", "--appendfsync", "always", "--maxmemory-policy", "noeviction",
	}}.Start(t)
	process.Await("Valkey to be ready", func() bool { return strings.Contains(process.Stdout(), "Ready to accept connections") })
	return "redis://" + address
}
