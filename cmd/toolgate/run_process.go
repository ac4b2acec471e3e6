package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"

	"toolgate.example/toolgate/internal/stdio"
)

// runAttached runs a command on toolgate's own standard streams, passes signals
// on to it, and returns its exit status as a shell would.
func runAttached(args, env []string) (int, error) {
	cmd := exec.Command(args[0], args[1:]...) //nolint:gosec // the user's own command
	cmd.Env = env
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	pass := signalPasser(cmd)

	signals := make(chan os.Signal, 16)
	for _, s := range passedSignals {
		// One that is ignored, as under nohup, stays so for the command.
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("cannot start %s: %w", escaped(args[0]), err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case s := <-signals:
			pass(s)
		case err := <-ended:
			if cmd.ProcessState == nil {
				return 0, err
			}
			return stdio.ExitStatus(cmd.ProcessState), nil
		}
	}
}
