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
	Pack      []string `required:"" sep:"none" placeholder:"FILE|DIR" help:"The new pack, or a folder of packs. May be repeated."`
	Recording string   `arg:"" placeholder:"RECORDING|-" help:"A file from serve --record, or - for standard input."`
	JSON      bool     `name:"json" help:"Print the report as JSON."`
}

func (c *replayCommand) Run() error {
	packs, err := (&engineFlags{Pack: c.Pack}).load()
	if err != nil {
		return err
	}
	gate, err := engine.New(packs, engine.Options{Offline: true})
	if err != nil {
		return err
	}
	report, err := c.replay(gate)
	switch {
	case err != nil:
		return err
	case report.Decisions == 0: // "nothing would change" would be false comfort
		return fmt.Errorf("%s holds no decisions; send traffic through serve --record first", c.Recording)
	case c.JSON:
		err = printJSON(report)
	default:
		for _, line := range report.Lines() {
			fmt.Println(printable(line))
		}
	}
	if err == nil && report.Changed > 0 {
		return errRefused
	}
	return err
}

func (c *replayCommand) replay(gate *engine.Engine) (*replay.Report, error) {
	source, err := openInput(c.Recording)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	run := replay.New(gate)
	shown := time.Now()
	for entry, err := range recording.Read(c.Recording, source, func(warning string) { fmt.Fprintln(os.Stderr, warning) }) {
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
