package main

import "syscall"

// endWithParent is for SIGKILL, which toolgate cannot pass on.
func endWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
