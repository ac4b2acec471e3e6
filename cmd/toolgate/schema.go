package main

import (
	"os"

	"toolgate.example/toolgate/policy"
)

type schemaCommand struct{}

func (schemaCommand) Run() error {
	_, err := os.Stdout.Write(policy.Schema())
	return err
}
