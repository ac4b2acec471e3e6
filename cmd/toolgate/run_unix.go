//go:build unix

package main

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// signalPasser sets a command up so that it gets each signal once.
//
// On a terminal it stays in toolgate's process group, so that Ctrl-C, Ctrl-Z and
// pipelines work as without toolgate. Elsewhere it gets its own, or a signal to
// the whole group would reach it twice.
func signalPasser(cmd *exec.Cmd) func(os.Signal) {
	if hasTerminal, _ := terminalState(); hasTerminal {
		return func(s os.Signal) {
			_, isInFront := terminalState()
			isFromKey := isInFront && (s == syscall.SIGINT || s == syscall.SIGQUIT)
			if !isFromKey {
				_ = cmd.Process.Signal(s) // it may have just ended
			}
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	endWithParent(cmd.SysProcAttr)
	return func(s os.Signal) {
		if number, ok := s.(syscall.Signal); ok {
			_ = syscall.Kill(-cmd.Process.Pid, number) // it may have just ended
		}
	}
}

// terminalState reports whether toolgate has a terminal, and is in its foreground.
func terminalState() (hasTerminal, isInFront bool) {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false, false
	}
	defer terminal.Close()
	front, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return true, err == nil && front == syscall.Getpgrp()
}
