package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	programs "toolgate.example/toolgate/internal/commands"
	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/shell"
	"toolgate.example/toolgate/internal/tool"
)

// judgeCommand judges --command as a call to the pack's first shell tool.
func (c *checkCommand) judgeCommand(e *engine.Engine, packs []*pack.Pack, request *engine.Request) error {
	if len(packs) != 1 {
		return errors.New("--command is judged by one pack; name its file")
	}
	text := *c.Command
	if text == "-" {
		input, err := c.read(text)
		if err != nil {
			return err
		}
		text = string(input)
	}
	chain := packs[0].Chain()
	call, hasShell := chain.CommandCall(text)
	if !hasShell {
		return errors.New("the pack reads no commands; give its shell-commands policy a tool such as Bash: {command: command}")
	}
	body, err := marshal(struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	}{call.Name, json.RawMessage(call.JSON)})
	if err != nil {
		return err
	}
	request.Body = body
	request.Pack = packs[0].Name()
	if request.Caller == nil && len(request.Header) == 0 {
		request.Caller = &tool.Caller{ID: "someone"} // a rule that asks needs a caller
	}
	verdict := e.Check(context.Background(), request).Decision
	if err := c.print(&verdict); err != nil {
		return err
	}
	if !c.JSON {
		printReadings(os.Stdout, chain.ReadCommands(context.Background(), &call))
	}
	if !verdict.Allowed() {
		return errRefused
	}
	return nil
}

// printReadings lists each simple command, below what starts it, with what it does to files.
func printReadings(out io.Writer, readings []rules.CommandReading) {
	for _, reading := range readings {
		if reading.Line == nil || len(reading.Line.Commands) == 0 {
			continue
		}
		fmt.Fprintln(out, "read as:")
		for i := range reading.Line.Commands {
			v := &reading.Line.Commands[i]
			indent := "  "
			for parent := v.Parent; parent != nil; parent = parent.Parent {
				indent += "  "
			}
			fmt.Fprintln(out, indent+printable(commandLine(v)))
			for _, note := range commandNotes(v) {
				fmt.Fprintln(out, indent+"  "+dim.paint("# "+printable(note)))
			}
		}
	}
}

func commandLine(v *programs.Invocation) string {
	if v.Program == "" {
		return "(the shell itself)"
	}
	return v.String()
}

func commandNotes(v *programs.Invocation) []string {
	var notes []string
	if flags := v.FlagNames(); len(flags) > 0 && !v.Wraps {
		notes = append(notes, "flags: "+shell.Show(strings.Join(flags, " ")))
	}
	if v.Dir != shell.Start {
		notes = append(notes, "in "+shell.Show(v.Dir))
	}
	for _, feeder := range slices.Concat(v.Input, v.Script) {
		notes = append(notes, "gets the output of "+shell.Show(feeder.Program))
	}
	for _, file := range v.Files {
		// What an unknown program may open would be every word again.
		if file.Access != programs.Opens || strings.ContainsAny(file.Path, "/.") {
			notes = append(notes, file.Access.String()+" "+shell.Show(file.Path))
		}
	}
	return slices.Compact(notes)
}
