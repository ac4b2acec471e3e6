package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"toolgate.example/toolgate/internal/server"
	"toolgate.example/toolgate/internal/telemetry"
	"toolgate.example/toolgate/policy"
)

type serveCommand struct {
	engineFlags
	GRPC        string `name:"grpc" default:"127.0.0.1:9001" placeholder:"ADDRESS" help:"Where to serve Envoy and gRPC health (${default})."`
	HTTP        string `name:"http" placeholder:"ADDRESS" help:"Where to serve forward-auth, the dispatch API and probes (off)."`
	DecisionLog string `default:"-" placeholder:"FILE|-|off" help:"Where to write decisions, as JSON lines (standard output)."`
}

func (c *serveCommand) Run() error {
	packs, err := c.load()
	if err != nil {
		return err
	}
	for _, pack := range packs {
		if err := pack.Ready(); err != nil {
			return err
		}
	}
	options := policy.Options{MaxBody: int(c.MaxBody)}
	if c.DecisionLog != "off" {
		log, err := openLog(c.DecisionLog)
		if err != nil {
			return err
		}
		defer log.Flush()
		options.Observe = log.Record
	}
	engine, err := policy.NewEngine(packs, options)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	signal.Ignore(syscall.SIGPIPE) // a log reader that goes away must not end the gate
	return server.Run(ctx, engine, server.Config{GRPC: c.GRPC, HTTP: c.HTTP, Notices: os.Stderr})
}

func openLog(path string) (*telemetry.Log, error) {
	if path == "-" {
		return telemetry.NewLog(os.Stdout), nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("--decision-log: %w", err)
	}
	return telemetry.NewLog(file), nil
}
