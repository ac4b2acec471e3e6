package main

import (
	"errors"
	"fmt"

	"toolgate.example/toolgate/policy"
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
			fmt.Printf("%s: pack %s is valid\n", path, pack.Name())
		}
	}
	return outcome
}
