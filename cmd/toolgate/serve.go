package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"toolgate.example/toolgate/internal/server"
	"toolgate.example/toolgate/policy"
)

type serveCommand struct {
	engineFlags
	GRPC        string   `name:"grpc" default:"127.0.0.1:9001" placeholder:"ADDRESS" help:"Where to serve Envoy and gRPC health (${default})."`
	HTTP        string   `name:"http" placeholder:"ADDRESS" help:"Where to serve forward-auth, the dispatch API, probes and metrics (off)."`
	Admin       string   `placeholder:"ADDRESS" help:"Where to serve the console and the admin API (off). Its token is read from TOOLGATE_ADMIN_TOKEN."`
	AdminURL    string   `name:"admin-url" placeholder:"URL" help:"Where people reach the console, for links to it (the --admin address)."`
	Store       string   `default:"toolgate.db" placeholder:"FILE|URL" help:"Where to keep approvals, effects and budgets: a file (${default}), or a redis:// or rediss:// URL."`
	MaxInFlight byteSize `default:"128MiB" placeholder:"SIZE" help:"The most bytes of large bodies to hold at once (${default})."`
	DecisionLog string   `default:"-" placeholder:"FILE|-|off" help:"Where to write decisions, as JSON lines (standard output)."`
}

func (c *serveCommand) Run() (err error) {
	if c.Store == "" { // to the engine that means memory, which a restart would lose
		return errors.New("--store is empty; give a file or a redis:// URL, or unset TOOLGATE_STORE")
	}
	packs, err := c.load()
	if err != nil {
		return err
	}
	for _, pack := range packs {
		if err := pack.Ready(); err != nil {
			return err
		}
	}
	config := server.Config{GRPC: c.GRPC, HTTP: c.HTTP, Notices: os.Stderr}
	if err := c.openAdmin(&config); err != nil {
		return err
	}
	observers, err := c.observers(config.Console.Recent)
	if err != nil {
		return err
	}
	defer observers.flush()
	config.Metrics = observers.metrics.Handler()
	engine, err := policy.NewEngine(packs, policy.Options{
		MaxBody: int(c.MaxBody), MaxInFlight: int(c.MaxInFlight),
		Store: c.Store, ConsoleURL: config.Console.URL.String(), Observe: observers.observe,
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	if err := c.checkAdmin(engine, packs); err != nil {
		return err
	}
	observers.follow(engine)
	tuneCollector(int(c.MaxInFlight))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	signal.Ignore(syscall.SIGPIPE) // a log reader that goes away must not end the gate
	return server.Run(ctx, engine, config)
}
