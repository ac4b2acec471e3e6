// Command toolgate is the gate between AI agents and their tools.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/alecthomas/kong"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/sinks"
)

// Exit statuses.
const (
	exitFine      = 0
	exitRefused   = 1
	exitCannotRun = 2
)

// These end a command that has already printed what is wrong.
var (
	errRefused  = errors.New("refused")         // it ran, and its verdict is against its input
	errReported = errors.New("could not go on") // it failed
)

// An exitStatus ends toolgate with the status of the command that it ran.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

type commands struct {
	Serve      serveCommand      `cmd:"" help:"Answer a proxy's checks, or be the proxy."`
	Stdio      stdioCommand      `cmd:"" help:"Guard an MCP server that speaks over standard input and output."`
	RunAgent   runCommand        `cmd:"" name:"run" help:"Start a coding agent with toolgate between it and its model."`
	Check      checkCommand      `cmd:"" help:"Decide one request offline."`
	Validate   validateCommand   `cmd:"" help:"Print every error and warning in packs."`
	Init       initCommand       `cmd:"" help:"Print a preset pack or an Envoy configuration, to start from."`
	Learn      learnCommand      `cmd:"" help:"Print a pack that allows the tools in requests, listings or recordings."`
	Test       testCommand       `cmd:"" help:"Run the cases in the *_test.yaml files beside packs."`
	Replay     replayCommand     `cmd:"" help:"Show which recorded decisions a new pack would change."`
	Schema     schemaCommand     `cmd:"" help:"Print the JSON Schema of a pack, for editors."`
	Doctor     doctorCommand     `cmd:"" help:"Test, through a proxy, that it shows toolgate all that it must."`
	Approvals  approvalsCommand  `cmd:"" help:"See and answer calls that wait for a person."`
	Effects    effectsCommand    `cmd:"" help:"See and resolve calls whose effect is unknown."`
	History    historyCommand    `cmd:"" help:"Show who did what, and why."`
	Store      storeCommand      `cmd:"" help:"Move a store between a file, PostgreSQL and Valkey."`
	Console    consoleCommand    `cmd:"" help:"Open the console for the calls of run and stdio, with a one-time link."`
	Completion completionCommand `cmd:"" help:"Print a script that completes commands and flags in a shell."`
	Candidates candidatesCommand `cmd:"" hidden:""`
	Version    versionCommand    `cmd:"" help:"Print the version."`
}

func main() { os.Exit(run()) }

func run() int {
	parser := kong.Must(&commands{}, kong.Name("toolgate"), kong.DefaultEnvars("TOOLGATE"),
		kong.Description("The gate between AI agents and their tools."))
	command, err := parser.Parse(os.Args[1:])
	if err != nil {
		fmt.Fprintf(os.Stderr, "toolgate: %v; see toolgate --help\n", err)
		return exitCannotRun
	}
	return report(command.Run())
}

// report prints a command's error, unless the command has, and returns the exit status.
func report(err error) int {
	_, hasPositions := errors.AsType[*pack.LoadError](err)
	status, isStatus := errors.AsType[exitStatus](err)
	switch {
	case err == nil:
		return exitFine
	case isStatus:
		return int(status)
	case errors.Is(err, errReported):
		return exitCannotRun
	case errors.Is(err, errRefused), errors.Is(err, sinks.ErrLinesLost):
		return exitRefused
	case hasPositions:
		fmt.Fprintln(os.Stderr, err)
		return exitCannotRun
	default:
		fmt.Fprintln(os.Stderr, "toolgate:", err)
		return exitCannotRun
	}
}
