package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/policy/decision"
)

type validateCommand struct {
	Packs []string `arg:"" name:"pack" help:"Packs, or folders of packs."`
}

// Run loads each argument by itself, since they may be for different servers.
func (c *validateCommand) Run() error {
	var outcome error
	for _, path := range c.Packs {
		packs, err := pack.Load(path)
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
			fmt.Printf("%s: pack %s is valid\n  %s\n", path, p.Name(), describeStages(p.Stages()))
		}
	}
	return outcome
}

func describeStages(stages []decision.Stage) string {
	names := make([]string, len(stages))
	needs := "needs no ext_proc"
	for i, stage := range stages {
		names[i] = string(stage)
		if stage != decision.StageOffer && stage != decision.StageCall {
			needs = "needs ext_proc"
		}
	}
	return fmt.Sprintf("stages: %s; %s", cmp.Or(strings.Join(names, ", "), "none"), needs)
}
