// Package valkeytest runs a real Valkey for a test.
package valkeytest

import (
	"bufio"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A Server listens on loopback, with the settings that toolgate requires.
type Server struct {
	// Addr is host:port and URL is the address of the store. Both outlast a restart.
	Addr, URL string

	t       testing.TB
	program string
	folder  string
	flags   []string
	process *os.Process // nil while stopped
	exited  chan struct{}
}

// Start runs valkey-server or redis-server from PATH until the test ends, with
// any further flags. Without either it skips the test, unless TOOLGATE_E2E=required.
func Start(t testing.TB, flags ...string) *Server {
	t.Helper()
	s := &Server{t: t, program: find(t), folder: t.TempDir(), flags: flags}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s.Addr = listener.Addr().String()
	s.URL = "redis://" + s.Addr
	listener.Close()
	t.Cleanup(s.Kill)
	s.Restart()
	return s
}

func find(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"valkey-server", "redis-server"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const missing = "neither valkey-server nor redis-server is on PATH: `make test` installs one"
	if os.Getenv("TOOLGATE_E2E") == "required" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}

// Stop shuts the server down in good order.
func (s *Server) Stop() { s.end(syscall.SIGTERM) }

// Kill ends the server as kill -9 does.
func (s *Server) Kill() { s.end(syscall.SIGKILL) }

func (s *Server) end(signal os.Signal) {
	if s.process != nil {
		_ = s.process.Signal(signal) // it may have exited already
		<-s.exited
		s.process = nil
	}
}

// Restart stops the server if it runs, starts it on the same port and data
// with any further flags, and waits until it answers.
func (s *Server) Restart(flags ...string) {
	s.t.Helper()
	s.Stop()
	host, port, _ := net.SplitHostPort(s.Addr)
	log := filepath.Join(s.folder, "log")
	cmd := exec.Command(s.program, //nolint:gosec // the test's own server
		"--bind", host, "--port", port, "--dir", s.folder, "--logfile", log, "--save", "",
		"--appendonly", "yes", "--appendfsync", "always", "--maxmemory-policy", "noeviction")
	cmd.Args = append(append(cmd.Args, s.flags...), flags...)
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	exited := make(chan struct{})
	s.process = cmd.Process
	s.exited = exited
	go func() {
		_ = cmd.Wait() // the log says why
		close(exited)
	}()
	for deadline := time.Now().Add(time.Minute); !s.answers() && !s.gaveUp(deadline); {
		time.Sleep(2 * time.Millisecond)
	}
	if !s.answers() {
		said, _ := os.ReadFile(log)
		s.t.Fatalf("%s did not start:\n%s", s.program, said)
	}
}

func (s *Server) gaveUp(deadline time.Time) bool {
	select {
	case <-s.exited:
		return true
	default:
		return time.Now().After(deadline)
	}
}

func (s *Server) answers() bool {
	conn, err := net.DialTimeout("tcp", s.Addr, time.Second)
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(5 * time.Second)) // a failure shows in the read
	_, _ = conn.Write([]byte("PING\r\n"))
	line, _ := bufio.NewReader(conn).ReadString('\n')
	return strings.HasPrefix(line, "+PONG") || strings.HasPrefix(line, "-NOAUTH")
}
