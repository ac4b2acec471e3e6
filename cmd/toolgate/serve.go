package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"toolgate.example/toolgate/internal/admin"
	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/server"
	"toolgate.example/toolgate/internal/sinks"
)

type serveCommand struct {
	engineFlags
	GRPC        *string  `name:"grpc" placeholder:"ADDRESS" help:"Where to serve Envoy and gRPC health (127.0.0.1:9001, or off with --listen)."`
	HTTP        string   `name:"http" placeholder:"ADDRESS" help:"Where to serve forward-auth, the dispatch API, probes and metrics (off)."`
	Admin       string   `placeholder:"ADDRESS" help:"Where to serve the console and the admin API (off). Its token is read from TOOLGATE_ADMIN_TOKEN."`
	AdminURL    string   `name:"admin-url" placeholder:"URL" help:"Where people reach the console, for links to it (the --admin address)."`
	Store       string   `default:"toolgate.db" placeholder:"FILE|URL" help:"Where to keep approvals, effects and budgets: a file (${default}), or a postgres://, redis:// or rediss:// URL."`
	MaxInFlight byteSize `default:"128MiB" placeholder:"SIZE" help:"The most bytes of large bodies to hold at once (${default})."`
	DecisionLog string   `default:"-" placeholder:"FILE|-|off" help:"Where to write decisions, as JSON lines (standard output)."`

	ReloadInterval time.Duration `default:"1s" placeholder:"DURATION" help:"How often to look for changed packs and certificates, and how long they must have been at rest (${default}). With 0, only SIGHUP reloads."`
	DrainDelay     time.Duration `default:"0s" placeholder:"DURATION" help:"How long to go on serving after SIGTERM, while not ready (${default})."`
	DrainTimeout   time.Duration `default:"10s" placeholder:"DURATION" help:"How long checks and streams then get to finish (${default})."`
	keptHistoryFlags
	proxyFlags
	tlsFlags
	openIDFlags

	Record    string   `placeholder:"FILE" help:"Append what replay and learn need to this file: tools, calls with their arguments, and callers (off)."`
	RecordMax byteSize `default:"256MiB" placeholder:"SIZE" help:"The size at which the recording stops (${default})."`
}

// A serving is one run of serve, and all that it has opened.
type serving struct {
	*serveCommand
	source *pack.Source
	config server.Config
	sinks  *sinks.Sinks
	engine *engine.Engine

	packWatch                            *server.Watch
	packHangups, tlsHangups, logsHangups <-chan os.Signal

	warnedOfNoAdmin bool
}

func (c *serveCommand) Run() error {
	if err := c.checkFlags(); err != nil {
		return err
	}
	// Signals come first, since these two end a process that does not expect them.
	signal.Ignore(syscall.SIGPIPE)
	s := &serving{serveCommand: c, packHangups: hangups(), tlsHangups: hangups(), logsHangups: hangups()}

	s.source = &pack.Source{Paths: c.Pack, Baseline: c.Baseline}
	s.packWatch = &server.Watch{Files: s.source.Files, PerFile: true}
	s.packWatch.Begin()
	packs, err := server.LoadReady(s.source)
	if err != nil {
		return err
	}
	if err := c.checkPacks(packs); err != nil {
		return err
	}
	s.config = server.Config{GRPC: c.grpcAddress(), HTTP: c.HTTP, DrainDelay: c.DrainDelay, DrainTimeout: c.DrainTimeout}
	s.config.Proxy, err = c.proxyConfig()
	if err != nil {
		return err
	}
	s.config.TLS, err = c.loadTLS()
	if err != nil {
		return err
	}
	if err := s.openSinks(); err != nil {
		return err
	}

	// From here on all output is queued, so that a stalled reader can hold up neither a check nor the exit.
	if err := s.serve(packs); err != nil {
		fmt.Fprintln(s.sinks.Errors, "toolgate:", err)
		return errors.Join(errReported, s.sinks.Close())
	}
	return s.sinks.Close()
}

func (c *serveCommand) checkFlags() error {
	if c.Store == "" { // to the engine that means memory, which a restart would lose
		return errors.New("--store is empty; give a file, or a postgres:// or redis:// URL, or unset TOOLGATE_STORE")
	}
	if min(c.ReloadInterval, c.DrainDelay, c.DrainTimeout) < 0 {
		return errors.New("--reload-interval, --drain-delay and --drain-timeout cannot be negative")
	}
	if c.Admin != "" {
		return admin.CheckToken(adminToken())
	}
	return nil
}

// grpcAddress is empty if gRPC is off.
func (c *serveCommand) grpcAddress() string {
	switch {
	case c.GRPC != nil:
		return *c.GRPC
	case c.Listen != "":
		return ""
	default:
		return "127.0.0.1:9001"
	}
}

func (s *serving) openSinks() error {
	config := sinks.Config{
		Stdout:      os.Stdout,
		Stderr:      os.Stderr,
		DecisionLog: s.DecisionLog,
		Recording:   s.Record,
		RecordMax:   int64(s.RecordMax),
		Metrics:     s.HTTP != "",
	}
	outputs, err := sinks.Open(config)
	if err != nil {
		return err
	}
	s.sinks = outputs
	s.config.Notices = outputs.Errors
	s.config.Metrics = outputs.Metrics.Handler()
	log.SetOutput(outputs.Errors)
	return nil
}

// serve runs the engine until a signal stops it.
func (s *serving) serve(packs []*pack.Pack) (err error) {
	if err := s.openAdmin(&s.config); err != nil {
		return err
	}
	if s.config.Admin != nil {
		defer s.config.Admin.Close() // a start that fails leaves no socket behind
	}
	if err := s.openProxy(&s.config); err != nil {
		return err
	}
	if s.config.ProxyListener != nil {
		defer s.config.ProxyListener.Close()
	}
	s.engine, err = engine.New(packs, engine.Options{
		MaxBody:      int(s.MaxBody),
		MaxInFlight:  int(s.MaxInFlight),
		Store:        s.Store,
		OpensStore:   s.OIDCIssuer != "", // for the sessions
		History:      s.historyOptions(s.Admin != ""),
		ConsoleURL:   s.config.Console.URL.String(),
		Audit:        s.sinks.Record,
		AuditEntries: s.Record != "",

		AuditOperations: s.sinks.HasTraces(),
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.engine.Close()) }()
	if err := s.checkAdmin(s.sinks.Errors); err != nil {
		return err
	}
	s.sinks.Metrics.FollowInFlight(s.engine.InFlight)
	s.followBacklog()
	printWarnings(s.sinks.Errors, packs)
	s.adoptPacks()

	ctx := untilStopped()
	s.startReloads(ctx)
	return server.Run(ctx, s.engine, s.config)
}

// adoptPacks does what follows from the packs in force, at the start and after each reload.
func (s *serving) adoptPacks() {
	packs := s.engine.Packs()
	digests := map[string]string{}
	for _, p := range packs {
		digests[p.Label()] = p.Digest()
	}
	s.sinks.Metrics.SetPacks(digests)
	server.TuneCollector(int(s.MaxInFlight))
}
