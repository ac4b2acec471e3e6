package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"toolgate.example/toolgate/internal/authoring/learn"
)

type learnCommand struct {
	Files   []string      `arg:"" optional:"" name:"file" help:"Request bodies, MCP listings, tool definitions or recordings; - for standard input. With --stdio, the command, after --."`
	MCP     string        `name:"mcp" placeholder:"URL" help:"A live MCP server to ask. Adds result schemas and pins."`
	Stdio   bool          `env:"-" help:"Start the MCP server whose command follows --, and ask it as --mcp does."`
	Header  headerFlags   `short:"H" sep:"none" placeholder:"'K: V'" help:"A header to send to that server. May be repeated."`
	Timeout time.Duration `default:"1m" help:"How long that server may take in all."`
	// Where TOOLGATE_PACK is set for serve, it must not shorten what is learned.
	Pack string `env:"-" placeholder:"FILE" help:"Print only what this pack lacks."`
}

func (c *learnCommand) Run() (err error) {
	files, command := c.operands()
	switch {
	case c.Stdio && len(command) == 0:
		return errors.New("--stdio needs the server's command, as in: toolgate learn --stdio -- npx my-server")
	case c.Stdio && c.MCP == "" && len(c.Header) > 0:
		return errors.New("--header is for --mcp; give a command its credentials in the environment")
	case len(c.Files) == 0 && c.MCP == "":
		return errors.New("name files to learn from, - for standard input, --mcp URL, or --stdio -- COMMAND")
	}
	old := &learn.Old{}
	if c.Pack != "" {
		old, err = learn.ReadOld(c.Pack)
		if err != nil {
			return err
		}
	}
	learner := learn.New(func(warning string) {
		fmt.Fprintln(os.Stderr, "toolgate: warning:", strings.Replace(warning, ": warning:", ":", 1))
	})
	for _, path := range files {
		err = errors.Join(err, learnFrom(learner, path))
	}
	if err != nil {
		return err
	}
	if c.MCP != "" {
		if err := c.ask(learner); err != nil {
			return err
		}
	}
	if c.Stdio {
		if err := c.askCommand(learner, command); err != nil {
			return err
		}
	}
	_, err = os.Stdout.WriteString(learner.Pack(old))
	return err
}

// operands are files or, with --stdio, the words of a command.
func (c *learnCommand) operands() (files, command []string) {
	if c.Stdio {
		return nil, c.Files
	}
	return c.Files, nil
}

func (c *learnCommand) askCommand(learner *learn.Learner, command []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	return learner.AskCommand(ctx, command)
}

func learnFrom(learner *learn.Learner, path string) error {
	file, err := openInput(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if path == "-" {
		path = "standard input"
	}
	return learner.Read(path, file)
}

func (c *learnCommand) ask(learner *learn.Learner) error {
	header, err := c.Header.parse()
	if err != nil {
		return err
	}
	target, isWeb := parseWebURL(c.MCP)
	if !isWeb {
		return errors.New("--mcp takes a whole URL, such as http://127.0.0.1:8080/mcp")
	}
	ctx, cancel := context.WithTimeout(context.Background(), c.Timeout)
	defer cancel()
	return learner.Ask(ctx, target, header)
}
