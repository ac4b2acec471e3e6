package main

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/server"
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

	ReloadInterval time.Duration `default:"1s" placeholder:"DURATION" help:"How often to look for changed packs and certificates, and how long they must have been at rest (${default}). With 0, only SIGHUP reloads."`
	DrainDelay     time.Duration `default:"0s" placeholder:"DURATION" help:"How long to go on serving after SIGTERM, while not ready (${default})."`
	DrainTimeout   time.Duration `default:"10s" placeholder:"DURATION" help:"How long checks and streams then get to finish (${default})."`
	tlsFlags
	recordFlags
}

func (c *serveCommand) Run() (err error) {
	if c.Store == "" { // to the engine that means memory, which a restart would lose
		return errors.New("--store is empty; give a file or a redis:// URL, or unset TOOLGATE_STORE")
	}
	if min(c.ReloadInterval, c.DrainDelay, c.DrainTimeout) < 0 {
		return errors.New("--reload-interval, --drain-delay and --drain-timeout cannot be negative")
	}
	packSignals := hangups()
	tlsSignals := hangups() // early, since an unexpected one is fatal
	source := &pack.Source{Paths: c.Pack}
	packWatch := &server.Watch{Files: source.Files}
	packWatch.Begin()
	packs, err := loadReady(source, nil)
	if err != nil {
		return err
	}
	printWarnings(os.Stderr, packs)
	config := server.Config{GRPC: c.GRPC, HTTP: c.HTTP, Notices: os.Stderr, DrainDelay: c.DrainDelay, DrainTimeout: c.DrainTimeout}
	config.TLS, err = c.loadTLS()
	if err != nil {
		return err
	}
	if err := c.openAdmin(&config); err != nil {
		return err
	}
	if config.Admin != nil {
		defer config.Admin.Close() // a start that fails leaves no socket behind
	}
	observers, err := c.observers(config.Console.Recent)
	if err != nil {
		return err
	}
	defer observers.flush()
	record, err := c.openRecording(observers)
	if err != nil {
		return err
	}
	observers.record = record
	config.Metrics = observers.metrics.Handler()
	gate, err := engine.New(packs, engine.Options{
		MaxBody: int(c.MaxBody), MaxInFlight: int(c.MaxInFlight),
		Store: c.Store, ConsoleURL: config.Console.URL.String(), Audit: observers.observe, AuditEntries: record != nil,
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, gate.Close()) }()
	if err := c.checkAdmin(os.Stderr, gate); err != nil {
		return err
	}
	observers.follow(gate)
	tuneCollector(int(c.MaxInFlight))
	ctx := untilStopped()
	follow := func(watch *server.Watch, signals <-chan os.Signal) {
		if canReread(watch.Files()) {
			go watch.Run(ctx, c.ReloadInterval, signals)
		}
	}
	packWatch.Load = (&reloader{serveCommand: c, source: source, engine: gate, observers: observers}).load
	follow(packWatch, packSignals)
	if config.TLS != nil {
		follow(config.TLS.Watch(observers.errors), tlsSignals)
	}
	signal.Ignore(syscall.SIGPIPE) // a log reader that goes away must not end the gate
	return server.Run(ctx, gate, config)
}
