package learn

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lastHandshake is the last revision of MCP that starts with initialize. Some
// servers of those revisions exit, or stay silent, if any other request comes first.
const lastHandshake = "2025-11-25"

// AskCommand is [Learner.Ask] for a server that speaks on its standard input and output. It starts it once for each client.
func (l *Learner) AskCommand(ctx context.Context, command []string) error {
	before := l.seen
	for _, isCapable := range []bool{false, true} {
		err := l.askProcess(ctx, command, isCapable, lastHandshake)
		if errors.Is(err, errNoHandshake) {
			err = l.askProcess(ctx, command, isCapable, "")
		}
		if err != nil {
			// The arguments are left out, since they may hold a key.
			return fmt.Errorf("cannot list the tools of %s: %w", quoted(command[0]), err)
		}
	}
	if l.seen == before {
		l.warnf("%s lists no tool", quoted(command[0]))
	}
	return nil
}

var errNoHandshake = errors.New("it refuses initialize")

// askProcess takes an empty revision for the latest.
func (l *Learner) askProcess(ctx context.Context, command []string, isCapable bool, revision string) error {
	server, err := startProcess(ctx, command, isCapable)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return errors.New("the command is not found; check its name and PATH, and give each of its arguments as a word of its own")
	}
	if err != nil {
		return fmt.Errorf("it cannot be started: %w", err)
	}
	transport := &mcp.IOTransport{Reader: server, Writer: server}
	session, err := newClient(isCapable).Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err == nil {
		err = l.askSession(ctx, session, server)
		_ = session.Close() // all has been read
	}
	server.stop()
	if server.strayLine() != "" {
		l.notes["the server writes lines that are not JSON-RPC to its standard output, where only MCP belongs"] = true
	}
	_, isRefusal := errors.AsType[*jsonrpc.Error](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("it did not answer in time; check that it speaks MCP on standard input and output, or raise --timeout%s", server.lastWords())
	case ctx.Err() != nil:
		return errors.New("interrupted")
	case server.endedEarly():
		return fmt.Errorf("it ended before it had answered (%s)%s", server.cmd.ProcessState, server.lastWords())
	case isRefusal && session == nil && revision != "":
		return errNoHandshake
	default:
		return fmt.Errorf("%.300s%s", oneLine(err.Error()), server.lastWords())
	}
}
