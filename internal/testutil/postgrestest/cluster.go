package postgrestest

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

const superuser = "postgres"

// A cluster is a folder of data and the server that runs on it.
type cluster struct {
	addr     string
	folder   string
	programs string
	settings []string

	janitor  *exec.Cmd
	lifeline io.Closer

	process *os.Process // nil while stopped
	exited  chan struct{}
}

// janitorScript clears up once its input ends, which it also does when the tests panic.
const janitorScript = `read -r _
if read -r pid <"$1/data/postmaster.pid"; then kill -QUIT "$pid"; sleep 1; fi
rm -rf "$1"`

func newCluster(settings []string) (*cluster, error) {
	folder, err := newFolder()
	if err != nil {
		return nil, err
	}
	c := &cluster{folder: folder, settings: settings}
	c.janitor = exec.Command("sh", "-c", janitorScript, "sh", folder) //nolint:gosec // the test's own folder
	c.janitor.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}       // so that it outlives a Ctrl-C
	c.lifeline, err = c.janitor.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := c.janitor.Start(); err != nil {
		return nil, err
	}
	if err := c.initialize(); err != nil {
		c.remove()
		return nil, err
	}
	return c, nil
}

func (c *cluster) initialize() error {
	if err := c.reachPrograms(); err != nil {
		return err
	}
	passwordFile := filepath.Join(c.folder, "password")
	if err := os.WriteFile(passwordFile, []byte(Password), 0o644); err != nil { //nolint:gosec // the server's user reads it
		return err
	}
	said, err := c.command("initdb", "--pgdata=data", "--no-sync", "--no-locale", "--encoding=UTF8",
		"--username="+superuser, "--auth=password", "--pwfile="+passwordFile).CombinedOutput()
	if err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, said)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	c.addr = listener.Addr().String()
	return listener.Close()
}

func (c *cluster) start(more []string) error {
	host, port, _ := net.SplitHostPort(c.addr)
	cmd := c.command("postgres", "-D", "data", "-h", host, "-p", port)
	usual := []string{"unix_socket_directories=", "max_connections=300", "shared_buffers=32MB", "dynamic_shared_memory_type=mmap"}
	for _, setting := range slices.Concat(usual, c.settings, more) {
		cmd.Args = append(cmd.Args, "-c", setting)
	}
	log, err := os.Create(filepath.Join(c.folder, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	c.process = cmd.Process
	c.exited = exited
	go func() {
		_ = cmd.Wait() // the log says why
		close(exited)
	}()
	if !c.awaitAnswer() {
		said, _ := os.ReadFile(log.Name())
		return fmt.Errorf("postgres did not start:\n%s", said)
	}
	return nil
}

func (c *cluster) awaitAnswer() bool {
	deadline := time.After(2 * time.Minute)
	for execute(c.url(superuser), "SELECT 1") != nil {
		select {
		case <-c.exited:
			return false
		case <-deadline:
			return false
		case <-time.After(10 * time.Millisecond):
		}
	}
	return true
}

func (c *cluster) stop() { c.end(syscall.SIGINT) }

// kill sends SIGQUIT, since SIGKILL would not reach the server's other processes.
func (c *cluster) kill() { c.end(syscall.SIGQUIT) }

func (c *cluster) end(signal os.Signal) {
	if c.process != nil {
		_ = c.process.Signal(signal) // it may have exited already
		<-c.exited
		c.process = nil
	}
}

func (c *cluster) markStandby() error {
	return os.WriteFile(filepath.Join(c.folder, "data", "standby.signal"), nil, 0o666) //nolint:gosec // the server's user reads it
}

func (c *cluster) remove() {
	c.kill()
	c.lifeline.Close()
	_ = c.janitor.Wait() // what it leaves is in a temporary folder
}
