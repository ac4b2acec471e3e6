package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"toolgate.example/toolgate/internal/authoring/replay"
	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/recording"
)

const progressEvery = 2 * time.Second

type replayCommand struct {
	baselineFlag
	Pack      []string `required:"" sep:"none" placeholder:"FILE|DIR" help:"The new pack, or a folder of packs. May be repeated."`
	Recording string   `arg:"" placeholder:"RECORDING|-" help:"A file from serve --record, or - for standard input."`
	JSON      bool     `name:"json" help:"Print the report as JSON."`
}

func (c *replayCommand) Run() error {
	packs, err := loadPacks(c.Pack, c.Baseline)
	if err != nil {
		return err
	}
	e, err := engine.New(packs, engine.Options{Offline: true})
	if err != nil {
		return err
	}
	report, err := c.replay(e)
	if err != nil {
		return err
	}
	if report.Decisions == 0 { // "nothing would change" would mislead
		return fmt.Errorf("%s holds no decisions; send traffic through serve --record first", c.Recording)
	}
	if err := c.print(report); err != nil {
		return err
	}
	if report.Changed > 0 {
		return errRefused
	}
	return nil
}

func (c *replayCommand) print(report *replay.Report) error {
	if c.JSON {
		return printJSON(report)
	}
	for _, line := range report.Lines() {
		fmt.Println(printable(line))
	}
	return nil
}

func (c *replayCommand) replay(e *engine.Engine) (*replay.Report, error) {
	source, err := openInput(c.Recording)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	run := replay.New(e)
	shown := time.Now()
	warn := func(warning string) { fmt.Fprintln(os.Stderr, warning) }
	for entry, err := range recording.Read(c.Recording, source, warn) {
		if err != nil {
			return nil, err
		}
		if err := run.Add(context.Background(), entry); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Recording, err)
		}
		if time.Since(shown) > progressEvery {
			soFar := run.Report()
			fmt.Fprintf(os.Stderr, "replayed %d decisions, up to %s; %d would change\n", soFar.Decisions, entry.Time.Format(time.RFC3339), soFar.Changed)
			shown = time.Now()
		}
	}
	return run.Report(), nil
}
