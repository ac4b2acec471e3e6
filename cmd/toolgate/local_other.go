//go:build !linux

package main

import "os/exec"

// hideEnvironment does nothing: only Linux lets a process hide from its own user.
func hideEnvironment() {}

// endWithToolgate does nothing: if toolgate is killed, the command sees only the end of its input.
func endWithToolgate(*exec.Cmd) {}
