package stdio

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// exitTime is how long a server gets to exit after its input is closed, and again after SIGTERM.
	exitTime = 5 * time.Second
	// lastOutputTime is how long the output of a server that has exited is waited
	// for. A process that it has left behind may keep the pipe open for ever.
	lastOutputTime = 500 * time.Millisecond
)

// A process is the server. Reading it gives its standard output.
type process struct {
	command   *exec.Cmd
	input     io.WriteCloser
	output    *os.File
	isReading atomic.Bool
	exited    chan struct{}
}

func start(command *exec.Cmd) (*process, error) {
	// Wait would close a StdoutPipe before all of it is read.
	output, serverEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer serverEnd.Close()
	command.Stdout = serverEnd
	input, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the server: %w; check the command after --, or give its full path", err), output.Close())
	}
	p := &process{command: command, input: input, output: output, exited: make(chan struct{})}
	go p.wait()
	return p, nil
}

func (p *process) wait() {
	_ = p.command.Wait() // status tells
	close(p.exited)
	// Only the time spent waiting for the pipe counts, so a slow client loses nothing.
	for waited := time.Duration(0); waited < lastOutputTime; {
		time.Sleep(pollInterval)
		if p.isReading.Load() {
			waited += pollInterval
		}
	}
	_ = p.output.Close()
}

func (p *process) Read(into []byte) (int, error) {
	p.isReading.Store(true)
	count, err := p.output.Read(into)
	p.isReading.Store(err != nil)
	return count, err
}

func (p *process) closeInput() { _ = p.input.Close() }

// signal kills the server where it cannot be sent signals, as on Windows.
func (p *process) signal(signal os.Signal) {
	if p.command.Process.Signal(signal) != nil {
		_ = p.command.Process.Kill()
	}
}

// end stops the server as MCP asks of a client: it closes the input, then sends SIGTERM, and then kills.
func (p *process) end() {
	p.closeInput()
	for _, signal := range []os.Signal{syscall.SIGTERM, os.Kill} {
		select {
		case <-p.exited:
			return
		case <-time.After(exitTime):
			p.signal(signal)
		}
	}
}

// ExitStatus is a process's status as a shell gives it: 128 and the signal's number if a signal ended it.
func ExitStatus(state *os.ProcessState) int {
	if ended, ok := state.Sys().(syscall.WaitStatus); ok && ended.Signaled() {
		return 128 + int(ended.Signal())
	}
	return state.ExitCode()
}
