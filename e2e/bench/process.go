package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// patience bounds every wait. Only a failing run uses it up.
const patience = time.Minute

// startPatience is longer, for LiteLLM on a busy machine.
const startPatience = 5 * patience

// server is a program that can be started afresh. Its command is given a
// loopback address to listen on, and an empty folder.
type server struct {
	name    string
	env     []string
	command func(address, dir string) ([]string, error)
}

// process is a server that listens.
type process struct {
	address string
	pid     int
	startup time.Duration
}

// with runs the server for as long as use takes. An error carries its output.
func (s server) with(ctx context.Context, use func(process) (sample, error)) (sample, error) {
	dir, err := os.MkdirTemp("", "toolgate-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	args, err := s.command(address, dir)
	if err != nil {
		return nil, err
	}
	var output strings.Builder
	ctx, kill := context.WithCancel(ctx)
	defer kill()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...) //nolint:gosec // The user chooses the programs.
	cmd.Env = append(environment(), s.env...)
	cmd.Stdout = &output
	cmd.Stderr = &output
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // It ends by being killed.
		close(exited)
	}()

	var figures sample
	err = awaitListener(address, exited)
	if err == nil {
		figures, err = use(process{address, cmd.Process.Pid, time.Since(began)})
	}
	if err == nil {
		err = finishProfile(cmd.Process, exited)
	}
	kill()
	<-exited
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%.2000s", s.name, err, output.String())
	}
	return figures, nil
}

// environment leaves out the developer's own settings, so that defaults are measured.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "TOOLGATE_") || strings.HasPrefix(entry, "GOGC=") || strings.HasPrefix(entry, "GOMEMLIMIT=")
	})
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func awaitListener(address string, exited <-chan struct{}) error {
	for deadline := time.Now().Add(startPatience); time.Now().Before(deadline); {
		select {
		case <-exited:
			return fmt.Errorf("ended before it listened on %s", address)
		case <-time.After(2 * time.Millisecond):
		}
		if conn, err := net.Dial("tcp", address); err == nil {
			return conn.Close()
		}
	}
	return fmt.Errorf("did not listen on %s within %v", address, startPatience)
}

// cpuTime is the user and system time so far. It reads Linux's CPU clock of the process, as
// clock_getcpuclockid(3) names it, since /proc counts only in ticks of 10 ms.
func (p process) cpuTime() (time.Duration, error) {
	const schedulerClock = 2
	var used unix.Timespec
	err := unix.ClockGettime(int32(^p.pid<<3|schedulerClock), &used) //nolint:gosec // A process ID has 22 bits at most.
	return time.Duration(used.Nano()), err
}
