package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"

	"github.com/alecthomas/kong"

	"toolgate.example/toolgate/internal/admin"
	"toolgate.example/toolgate/policy/decision"
)

type effectsCommand struct {
	adminFlags
	List    listEffects   `cmd:"" default:"withargs" help:"List calls that may or may not have acted."`
	Show    showEffect    `cmd:"" help:"Print one call's effect."`
	Resolve resolveEffect `cmd:"" help:"Say whether a call acted."`
}

type listEffects struct {
	listFilter
	State decision.State `default:"unknown" help:"Which to list: unknown (the default) or in_flight."`
}

func (c *listEffects) Run(parent *effectsCommand) error {
	return printList(&parent.adminFlags, "effects", c.State, &c.listFilter, printAttempt)
}

type showEffect struct {
	ID string `arg:"" help:"The id of the decision that let the call through."`
}

func (c *showEffect) Run(parent *effectsCommand) error {
	return printItem(&parent.adminFlags, "effects/"+url.PathEscape(c.ID), nil, printAttempt)
}

type resolveEffect struct {
	ID     string                    `arg:"" help:"The id of the decision that let the call through."`
	Effect decision.Effect           `arg:"" enum:"committed,impossible" help:"committed if it acted; impossible if not, so that it may run again."`
	Result kong.NamedFileContentFlag `placeholder:"FILE" help:"The call's result as JSON, for replays."`
	Reason string                    `placeholder:"TEXT" help:"How you know."`
}

func (c *resolveEffect) Run(parent *effectsCommand) error {
	result := admin.TrimJSON(c.Result.Contents)
	if c.Result.Filename != "" && !json.Valid(result) {
		return errors.New("--result: the file must hold one JSON value, in UTF-8")
	}
	resolution := admin.Resolution{Effect: c.Effect, Result: result, Reason: c.Reason}
	return post(&parent.adminFlags, "effects/"+url.PathEscape(c.ID)+"/resolve", resolution, printAttempt)
}

func printAttempt(a decision.Attempt) {
	fmt.Println(escaped(string(a.State) + " " + a.ID))
	printSubject(a.Subject)
	printField("key", a.Key)
	printField("let through", timestamp(a.Started))
	printField("cause", a.Cause)
	printField("approval", a.ApprovalID)
	printField("resolved by", a.ResolvedBy)
	printLines("reason", a.Reason)
	printArguments(a.Arguments)
}
