package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"toolgate.example/toolgate/policy"
	"toolgate.example/toolgate/policy/decision"
)

type validateCommand struct {
	Packs []string `arg:"" name:"pack" help:"Packs, or folders of packs."`
}

// Run takes each argument by itself, since they may be for different servers.
func (c *validateCommand) Run() error {
	var outcome error
	for _, path := range c.Packs {
		packs, err := policy.Load(path)
		if _, invalid := errors.AsType[*policy.LoadError](err); invalid {
			fmt.Println(err)
			outcome = errRefused
		} else if err != nil {
			return err
		}
		for _, pack := range packs {
			for _, warning := range pack.Warnings() {
				fmt.Println(warning)
			}
			fmt.Printf("%s: pack %s is valid\n  %s\n", path, pack.Name(), describeStages(pack.Stages()))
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
