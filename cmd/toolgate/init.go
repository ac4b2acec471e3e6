package main

import (
	"fmt"
	"strings"

	"toolgate.example/toolgate/internal/preset"
)

type initCommand struct {
	Name string `arg:"" optional:"" help:"A preset pack or an Envoy configuration. Without it, they are listed."`
}

func (c *initCommand) Run() error {
	if c.Name == "" {
		_, err := fmt.Println(listStarters())
		return err
	}
	starter, found := preset.FindStarter(c.Name)
	if !found {
		return fmt.Errorf("there is no built-in file %q\n\n%s", c.Name, listStarters())
	}
	text, err := starter.Text()
	if err != nil {
		return err
	}
	_, err = fmt.Print(text)
	return err
}

func listStarters() string {
	packs := []string{"Packs. Use one as it is with --pack preset:NAME, or save it: toolgate init NAME > pack.yaml"}
	configurations := []string{"Envoy configurations. Save one: toolgate init NAME > envoy.yaml"}
	for _, starter := range preset.Starters() {
		line := fmt.Sprintf("  %-21s%s", starter.Name, starter.Summary())
		if starter.IsPack {
			packs = append(packs, line)
		} else {
			configurations = append(configurations, line)
		}
	}
	return strings.Join(packs, "\n") + "\n\n" + strings.Join(configurations, "\n")
}
