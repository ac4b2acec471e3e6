//go:build unix && !linux

package main

import "syscall"

// endWithParent has nothing to set outside Linux.
func endWithParent(*syscall.SysProcAttr) {}
