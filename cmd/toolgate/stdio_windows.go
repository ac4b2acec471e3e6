package main

import (
	"os"
	"syscall"
)

var passedSignals = []os.Signal{os.Interrupt, syscall.SIGTERM}
