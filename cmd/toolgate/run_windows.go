package main

import (
	"os"
	"os/exec"
)

// signalPasser has nothing to pass, since the console sends Ctrl-C to every process on it.
func signalPasser(*exec.Cmd) func(os.Signal) { return func(os.Signal) {} }
