package main

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/tool"
)

type checkCommand struct {
	engineFlags
	Body           string      `arg:"" placeholder:"BODY|-" help:"A file with the request's body, or - for standard input."`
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
	JSON           bool        `name:"json" help:"Print the decision as JSON."`
}

func (c *checkCommand) Run() error {
	packs, err := c.load()
	if err != nil {
		return err
	}
	gate, err := engine.New(packs, engine.Options{MaxBody: int(c.MaxBody), Offline: true})
	if err != nil {
		return err
	}
	request, err := c.request()
	if err != nil {
		return err
	}
	// One pack and no address: the question is what that pack says, not whether it matches.
	if len(packs) == 1 && request.Host == "" && request.Path == "" {
		request.Pack = packs[0].Name()
	}
	answer := gate.Check(context.Background(), &request)
	decision := answer.Decision
	if c.Response != "" && decision.Allowed() {
		decision, err = c.judgeResponse(gate, &answer)
		if err != nil {
			return err
		}
	}
	if c.JSON {
		err = printJSON(decision)
	} else {
		printDecision(os.Stdout, &decision)
	}
	if err == nil && !decision.Allowed() {
		return errRefused
	}
	return err
}

func (c *checkCommand) request() (engine.Request, error) {
	header, err := c.Header.parse()
	request := engine.Request{Method: strings.ToUpper(c.Method), Host: c.Host, Path: c.Path, Header: header}
	if err != nil {
		return request, err
	}
	if c.Caller != "" || len(c.Scope)+len(c.Group) > 0 {
		request.Caller = &tool.Caller{ID: cmp.Or(c.Caller, "someone"), Scopes: c.Scope, Groups: c.Group}
	}
	if request.Host == "" {
		request.Host = request.Header.Get("Host")
	}
	source, err := openInput(c.Body)
	if err != nil {
		return request, err
	}
	defer source.Close()
	request.Body, err = io.ReadAll(io.LimitReader(source, int64(c.MaxBody)+1))
	return request, err
}
