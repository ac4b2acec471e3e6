package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// untilStopped ends at SIGINT or SIGTERM. A second one ends the process.
func untilStopped() context.Context {
	ctx, stop := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		stop()
		<-signals
		os.Exit(exitCannotRun)
	}()
	return ctx
}

// hangups gives each caller every SIGHUP from now on.
func hangups() <-chan os.Signal {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP)
	return signals
}
