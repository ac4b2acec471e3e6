package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"toolgate.example/toolgate/internal/pack"
)

type validateCommand struct {
	baselineFlag
	Packs []string `arg:"" name:"pack" help:"Packs, folders of packs, or preset:NAME."`
}

// Run loads each argument by itself, since they may be for different servers.
func (c *validateCommand) Run() error {
	var outcome error
	for _, path := range c.Packs {
		packs, err := (&pack.Source{Paths: []string{path}, Baseline: c.Baseline}).Load(nil)
		if _, invalid := errors.AsType[*pack.LoadError](err); invalid {
			fmt.Println(err)
			outcome = errRefused
			continue
		}
		if err != nil {
			return err
		}
		for _, p := range packs {
			for _, warning := range p.Warnings() {
				fmt.Println(warning)
			}
			fmt.Printf("%s: pack %s is valid\n  %s\n", path, p.Name(), describeStages(p))
			for _, coverage := range p.Chain().Coverages() {
				fmt.Printf("  %s: %s\n", coverage.Place, coverage.Description)
			}
		}
	}
	return outcome
}

func describeStages(p *pack.Pack) string {
	var names []string
	for _, stage := range p.Stages() {
		names = append(names, string(stage))
	}
	listed := "stages: " + cmp.Or(strings.Join(names, ", "), "none")
	switch {
	case p.NeedsResponses():
		return listed + "; needs ext_proc"
	case p.ReadsProposals():
		return listed + "; with ext_proc also proposal"
	}
	return listed + "; needs no ext_proc"
}
