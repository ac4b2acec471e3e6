package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"toolgate.example/toolgate/internal/sinks"
	"toolgate.example/toolgate/internal/stdio"
)

type stdioCommand struct {
	baselineFlag
	Pack    []string `required:"" sep:"none" placeholder:"FILE" help:"The pack, or preset:NAME."`
	MaxBody byteSize `default:"32MiB" placeholder:"SIZE" help:"The largest message to read, in either direction (${default})."`
	Admin   string   `placeholder:"ADDRESS" help:"Where to serve the console and the admin API (off). Its token is read from TOOLGATE_ADMIN_TOKEN."`
	Name    string   `placeholder:"NAME" help:"The server's name in the log, under which its keys and approvals are kept (made from the command line)."`
	Command []string `arg:"" passthrough:"partial" help:"The server's command and its arguments, after --."`
}

func (c *stdioCommand) Run() error {
	if c.Command[0] == "--" {
		c.Command = c.Command[1:]
	}
	if len(c.Command) == 0 {
		return errors.New("stdio needs the server's command after --")
	}
	l, err := openLocal(localConfig{Packs: c.Pack, Baseline: c.Baseline, MaxBody: int(c.MaxBody), Admin: c.Admin})
	if err != nil {
		return err
	}
	status, err := c.guard(l)
	if err := l.Close(); err != nil {
		fmt.Fprintln(os.Stderr, "toolgate:", err)
	}
	if err != nil || status == exitFine {
		return err
	}
	return exitStatus(status)
}

// guard runs the server, and returns its exit status.
func (c *stdioCommand) guard(l *local) (int, error) {
	name := cmp.Or(c.Name, stdio.NameOf(c.Command))
	if err := stdio.CheckPacks(l.Engine.Packs(), name); err != nil {
		return 0, err
	}
	server := exec.Command(c.Command[0], c.Command[1:]...) //nolint:gosec // running the user's command is the point
	server.Env = commandEnvironment()
	server.Stderr = os.Stderr
	endWithToolgate(server)

	notices := sinks.NewQueue(os.Stderr)
	defer func() { notices.Flush(time.Now().Add(time.Second)) }()
	return stdio.Run(server, stdio.Config{
		Engine:  l.Engine,
		Caller:  l.Caller,
		Name:    name,
		In:      os.Stdin,
		Out:     os.Stdout,
		Notices: notices,
		Signals: signalsForServer(),
	})
}

// signalsForServer leaves a signal that is ignored, as under nohup, ignored for the server too.
func signalsForServer() <-chan os.Signal {
	// Unhandled, a write to a client that has left would end toolgate before it has recorded its calls.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, len(passedSignals))
	for _, passed := range passedSignals {
		if !signal.Ignored(passed) {
			signal.Notify(signals, passed)
		}
	}
	return signals
}
