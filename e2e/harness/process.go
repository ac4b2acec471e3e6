package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// Command is a program to run. Env adds to the test's own environment.
type Command struct {
	Args  []string
	Env   []string
	Dir   string
	Files []*os.File // inherited, from descriptor 3 on
}

// Process is a started Command. It is killed when its test ends, and its
// stderr is shown if the test failed.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	output string // folder of the stdout and stderr files
	exited chan struct{}
}

// Start runs the command in the background.
func (c Command) Start(t testing.TB) *Process {
	t.Helper()
	cmd := exec.Command(c.Args[0], c.Args[1:]...) //nolint:gosec // The test chooses the program.
	p := &Process{t: t, cmd: cmd, output: t.TempDir(), exited: make(chan struct{})}
	p.cmd.Dir = c.Dir
	p.cmd.Env = environment(c.Env)
	p.cmd.ExtraFiles = c.Files
	p.cmd.Stdout = p.create("stdout")
	p.cmd.Stderr = p.create("stderr")
	// A group of its own, so that Kill also reaches what a script started.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // Wait reports the status from ProcessState.
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() && p.Stderr() != "" {
			t.Logf("stderr of %s:\n%s", p.name(), p.Stderr())
		}
	})
	return p
}

// Run runs the command to its end, checks its exit status and returns its stdout.
func (c Command) Run(t testing.TB, wantStatus int) string {
	t.Helper()
	p := c.Start(t)
	if status := p.Wait(); status != wantStatus {
		t.Fatalf("%q exited with %d, want %d; stdout:\n%s", c.Args, status, wantStatus, p.Stdout())
	}
	return p.Stdout()
}

// Await polls until ready returns true, and fails at once if the process exits.
func (p *Process) Await(what string, ready func() bool) {
	p.t.Helper()
	Eventually(p.t, what, func() bool {
		if !p.running() {
			p.t.Fatalf("%s ended (%v) while waiting for %s", p.name(), p.cmd.ProcessState, what)
		}
		return ready()
	})
}

// announced waits for the pattern to match stderr, and returns its first group.
func (p *Process) announced(pattern string) string {
	p.t.Helper()
	announcement := regexp.MustCompile(pattern)
	var match []string
	p.Await(announcement.String(), func() bool {
		match = announcement.FindStringSubmatch(p.Stderr())
		return match != nil
	})
	return match[1]
}

// Wait returns the exit status, which is -1 after death by a signal.
func (p *Process) Wait() int {
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

// Terminate sends SIGTERM.
func (p *Process) Terminate() {
	p.t.Helper()
	must(p.t, p.cmd.Process.Signal(syscall.SIGTERM))
}

// HangUp sends SIGHUP.
func (p *Process) HangUp() {
	p.t.Helper()
	must(p.t, p.cmd.Process.Signal(syscall.SIGHUP))
}

// Stall sends SIGSTOP, and returns the function that lets the process go on.
func (p *Process) Stall() (resume func()) {
	p.t.Helper()
	must(p.t, p.cmd.Process.Signal(syscall.SIGSTOP))
	return func() { must(p.t, p.cmd.Process.Signal(syscall.SIGCONT)) }
}

// Says waits until stderr has the text this many times.
func (p *Process) Says(text string, times int) {
	p.t.Helper()
	p.Await(text, func() bool { return strings.Count(p.Stderr(), text) >= times })
}

// Stop sends SIGTERM and returns the exit status.
func (p *Process) Stop() int {
	p.t.Helper()
	p.Terminate()
	Eventually(p.t, p.name()+" to stop", func() bool { return !p.running() })
	return p.Wait()
}

// Kill ends the process as kill -9 does.
func (p *Process) Kill() {
	if p.running() {
		_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) // It may just have exited.
	}
	p.Wait()
}

// Stdout returns what the process has written so far.
func (p *Process) Stdout() string { return ReadFile(p.t, filepath.Join(p.output, "stdout")) }

// Stderr returns what the process has written so far.
func (p *Process) Stderr() string { return ReadFile(p.t, filepath.Join(p.output, "stderr")) }

func (p *Process) name() string { return filepath.Base(p.cmd.Path) }

func (p *Process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

func (p *Process) create(name string) *os.File {
	file, err := os.Create(filepath.Join(p.output, name))
	must(p.t, err)
	p.t.Cleanup(func() { must(p.t, file.Close()) })
	return file
}
