package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"toolgate.example/toolgate/internal/agents"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/preset"
)

// outerRunVariable holds the scratch folder of a run whose command has started an agent by name.
const outerRunVariable = "TOOLGATE_OUTER_RUN"

// outerConsoleVariable holds the URL of that run's console, if it has one.
const outerConsoleVariable = "TOOLGATE_OUTER_CONSOLE"

type runCommand struct {
	baselineFlag
	Pack        []string `default:"preset:coding-agent" sep:"none" placeholder:"FILE|DIR" help:"A pack, a folder of packs or a preset (${default}). May be repeated."`
	MaxBody     byteSize `default:"32MiB" placeholder:"SIZE" help:"The largest body to read, once decompressed (${default})."`
	Admin       string   `placeholder:"ADDRESS" help:"Where to serve the console and the admin API (off). Its token is read from TOOLGATE_ADMIN_TOKEN."`
	FailOnBlock bool     `help:"Exit with status 1 if anything was stopped."`
	Command     []string `arg:"" passthrough:"partial" help:"The agent, or any program that calls a model, and its arguments."`
}

func (c *runCommand) Run() error {
	if c.Command[0] == "--" {
		c.Command = c.Command[1:]
	}
	if len(c.Command) == 0 {
		return errors.New("give a command after --, as in: toolgate run -- claude")
	}
	outer := os.Getenv(outerRunVariable)
	if outer != "" {
		if err := os.Setenv("PATH", agents.WithoutInterceptors(os.Getenv("PATH"), outer)); err != nil {
			return err
		}
	}
	if _, err := exec.LookPath(c.Command[0]); err != nil {
		return fmt.Errorf("cannot start %s: %w; install it, or give its path", escaped(c.Command[0]), errors.Unwrap(err))
	}

	summary := new(runSummary)
	config := localConfig{Packs: c.Pack, Baseline: c.Baseline, MaxBody: int(c.MaxBody), Admin: c.Admin, Audit: summary.record}
	if outer != "" {
		config.IsQuiet = true
		config.ConsoleURL = os.Getenv(outerConsoleVariable)
	}
	l, err := openLocal(config)
	if err != nil {
		return err
	}
	status, err := c.guard(l, summary)
	if closeErr := l.Close(); closeErr != nil {
		fmt.Fprintln(os.Stderr, "toolgate:", closeErr)
	}
	if err != nil {
		return err
	}
	if outer != "" {
		return cmp.Or[error](summary.saveIn(outer), exitStatus(status))
	}
	summary.print(os.Stderr, filepath.Join(l.Folder, localDecisionLog))
	if c.FailOnBlock && summary.Stopped > 0 {
		return errRefused
	}
	return exitStatus(status)
}

// guard runs the command behind the proxy, and returns its exit status.
func (c *runCommand) guard(l *local, summary *runSummary) (int, error) {
	if err := pack.CheckAnyHost(l.Engine.Packs()); err != nil {
		return 0, err
	}
	// Not in the temporary folder, which may allow no programs, and which sandboxes let an agent write.
	scratch, err := os.MkdirTemp(l.Folder, "run-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)

	launch, err := c.prepare(scratch, l.ConsoleURL)
	if err != nil {
		return 0, err
	}
	defer launch.Close()
	stop, err := serveRoutes(l, launch.Routes, summary)
	if err != nil {
		return 0, err
	}
	defer stop()
	if c.Admin != "" && l.ConsoleURL != "" {
		fmt.Fprintln(os.Stderr, "toolgate: approvals are at", l.ConsoleURL)
	}
	status, err := runAttached(launch.Args, append(launch.Env.List(), guardedVariable+"=1"))
	if err != nil {
		return 0, err
	}
	return status, summary.addSavedIn(scratch)
}

func (c *runCommand) prepare(scratch, console string) (*agents.Launch, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	inner, err := c.innerCommand(scratch, console)
	if err != nil {
		return nil, err
	}
	launch, err := agents.Prepare(agents.Command{Args: c.Command, Env: commandEnvironment(), Dir: dir}, scratch)
	if err != nil {
		return nil, errors.New(escaped(err.Error()))
	}
	if launch.Agent == "" {
		err = launch.Intercept(inner)
	}
	for name, value := range launch.Outbound {
		err = errors.Join(err, os.Setenv(name, value))
	}
	if err != nil {
		launch.Close()
		return nil, err
	}
	return launch, nil
}

// innerCommand is the run for an agent that the command starts, perhaps in another folder.
func (c *runCommand) innerCommand(scratch, console string) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	words := []string{
		"/usr/bin/env", outerRunVariable + "=" + scratch, outerConsoleVariable + "=" + console,
		self, "run", fmt.Sprintf("--max-body=%d", c.MaxBody),
	}
	for _, path := range c.Pack {
		words, err = appendPackFlag(words, "--pack", path)
		if err != nil {
			return nil, err
		}
	}
	if c.Baseline != "" {
		words, err = appendPackFlag(words, "--baseline", c.Baseline)
	}
	return append(words, "--"), err
}

// appendPackFlag names a pack so that it is found from any folder.
func appendPackFlag(words []string, flag, path string) ([]string, error) {
	if preset.Is(path) {
		return append(words, flag, path), nil
	}
	absolute, err := filepath.Abs(path)
	return append(words, flag, absolute), err
}
