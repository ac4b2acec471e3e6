package main

import (
	"os"

	"toolgate.example/toolgate/internal/pack"
)

type schemaCommand struct{}

func (schemaCommand) Run() error {
	_, err := os.Stdout.Write(pack.Schema())
	return err
}
