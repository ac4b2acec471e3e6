//go:build profile

package main

import (
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime/pprof"
	"syscall"
)

// init starts a CPU profile for `make bench PROFILE=folder`. SIGALRM ends it, and the process.
// No release holds this file.
func init() {
	prefix := os.Getenv("CPU_PROFILE_PREFIX")
	if prefix == "" {
		return
	}
	finish := make(chan os.Signal, 1)
	signal.Notify(finish, syscall.SIGALRM)
	file, err := os.Create(fmt.Sprintf("%s.%d.pprof", prefix, os.Getpid()))
	if err != nil {
		log.Fatal(err)
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		log.Fatal(err)
	}
	go func() {
		<-finish
		pprof.StopCPUProfile()
		if err := file.Close(); err != nil {
			log.Fatal(err)
		}
		os.Exit(exitFine)
	}()
}
