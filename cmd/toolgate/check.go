package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

type checkCommand struct {
	baselineFlag
	sizeFlags
	Pack           []string    `sep:"none" placeholder:"FILE|DIR" help:"A pack, a folder of packs, or preset:NAME. May be repeated. With --command, preset:coding-agent by default."`
	Command        *string     `short:"c" placeholder:"TEXT" help:"A shell command to judge in place of a body, or - for standard input. It is not run."`
	Body           string      `arg:"" optional:"" placeholder:"BODY|-" help:"A file with the request's body, or - for standard input."`
	Method         string      `default:"POST" help:"The request's method."`
	Host           string      `help:"The request's host."`
	Path           string      `help:"The request's path."`
	Header         headerFlags `short:"H" sep:"none" placeholder:"'K: V'" help:"A header of the request. May be repeated."`
	Caller         string      `placeholder:"ID" help:"Take the caller as given, with the pack's grants, and look for no token."`
	Scope          []string    `help:"A scope of that caller. May be repeated."`
	Group          []string    `help:"A group of that caller. May be repeated."`
	Response       string      `placeholder:"FILE" help:"A file with the response's body, to judge if the request is allowed."`
	ResponseType   string      `placeholder:"CONTENT_TYPE" help:"That response's content type. Without one, its first bytes decide."`
	ResponseStatus int         `default:"200" help:"That response's status."`
	Released       string      `placeholder:"FILE" help:"Write there what the client would get of the response."`
	Edits          bool        `negatable:"" default:"true" help:"Let rules edit the request, as the proxy and ext_proc alone do. With --no-edits, decide as ext_authz does."`
	OwnTools       bool        `help:"Decide as run does: approvals and budgets cover a model's calls."`
	Sent           string      `placeholder:"FILE" help:"Write there the body that the upstream would get."`
	JSON           bool        `name:"json" help:"Print the decision as JSON."`
}

// Validate is called once the flags are parsed.
func (c *checkCommand) Validate() error {
	switch {
	case c.Command != nil && (c.Body != "" || c.Response != ""):
		return errors.New("--command takes the whole command in quotes, and no body or response")
	case c.Command != nil:
		return nil
	case c.Body == "":
		return errors.New("give a file with the request's body, - for standard input, or --command")
	case len(c.Pack) == 0:
		return errors.New("missing flags: --pack=FILE|DIR")
	}
	return nil
}

func (c *checkCommand) Run() error {
	if len(c.Pack) == 0 {
		c.Pack = []string{"preset:coding-agent"}
	}
	packs, err := loadPacks(c.Pack, c.Baseline)
	if err != nil {
		return err
	}
	e, err := engine.New(packs, engine.Options{MaxBody: int(c.MaxBody), Offline: true})
	if err != nil {
		return err
	}
	request, err := c.request()
	if err != nil {
		return err
	}
	if c.Command != nil {
		return c.judgeCommand(e, packs, &request)
	}
	request.Body, err = c.read(c.Body)
	if err != nil {
		return err
	}
	// With one pack and no address, the user asks what that pack says, not whether it matches.
	if len(packs) == 1 && request.Host == "" && request.Path == "" {
		request.Pack = packs[0].Name()
	}
	answer := e.Check(context.Background(), &request)
	if err := c.writeSent(&request, &answer); err != nil {
		return err
	}
	verdict := answer.Decision
	if c.Response != "" && verdict.Allowed() {
		verdict, err = c.judgeResponse(e, &answer)
		if err != nil {
			return err
		}
	}
	if err := c.print(&verdict); err != nil {
		return err
	}
	if !verdict.Allowed() {
		return errRefused
	}
	return nil
}

// writeSent leaves the file empty if the request is not allowed.
func (c *checkCommand) writeSent(request *engine.Request, answer *engine.Answer) error {
	if c.Sent == "" {
		return nil
	}
	sent := answer.Body
	if sent == nil && answer.Allowed() {
		sent = request.Body
	}
	return os.WriteFile(c.Sent, sent, 0o600)
}

func (c *checkCommand) print(d *decision.Decision) error {
	if c.JSON {
		return printJSON(d)
	}
	printDecision(os.Stdout, d)
	return nil
}

func (c *checkCommand) request() (engine.Request, error) {
	header, err := c.Header.parse()
	if err != nil {
		return engine.Request{}, err
	}
	request := engine.Request{
		Method: strings.ToUpper(c.Method),
		Host:   cmp.Or(c.Host, header.Get("Host")),
		Path:   c.Path,
		Header: header,

		Transport: engine.Transport{Edits: c.Edits, OwnTools: c.OwnTools},
	}
	if c.Caller != "" || len(c.Scope) > 0 || len(c.Group) > 0 {
		request.Caller = &tool.Caller{ID: cmp.Or(c.Caller, "someone"), Scopes: c.Scope, Groups: c.Group}
	}
	return request, nil
}

// read takes one byte more than the limit, so that the engine refuses what is too large.
func (c *checkCommand) read(path string) ([]byte, error) {
	source, err := openInput(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	return io.ReadAll(io.LimitReader(source, int64(c.MaxBody)+1))
}
