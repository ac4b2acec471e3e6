package main

import (
	"os/exec"
	"syscall"
)

// hideEnvironment keeps the user's other processes, the guarded one above all,
// from reading toolgate's environment and memory through /proc.
func hideEnvironment() {
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_DUMPABLE, 0, 0)
}

// endWithToolgate passes on SIGKILL, which toolgate cannot catch.
func endWithToolgate(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
