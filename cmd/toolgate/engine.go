package main

import (
	"fmt"
	"io"
	"os"

	"toolgate.example/toolgate/internal/pack"
)

// engineFlags are what a server makes its engine from.
type engineFlags struct {
	Pack []string `required:"" sep:"none" placeholder:"FILE|DIR" help:"A pack, a folder of packs, or preset:NAME. May be repeated."`
	baselineFlag
	sizeFlags
}

// baselineFlag is shared by every command that takes packs to judge with.
type baselineFlag struct {
	Baseline string `placeholder:"PACK" help:"A pack whose rules apply to every request, before those of the matching pack."`
}

// sizeFlags are shared by serve and check.
type sizeFlags struct {
	MaxBody byteSize `default:"32MiB" placeholder:"SIZE" help:"The largest body to read, once decompressed (${default})."`
}

// loadPacks prints the packs' warnings too.
func loadPacks(paths []string, baseline string) ([]*pack.Pack, error) {
	packs, err := (&pack.Source{Paths: paths, Baseline: baseline}).Load(nil)
	printWarnings(os.Stderr, packs)
	return packs, err
}

func printWarnings(to io.Writer, packs []*pack.Pack) {
	for _, p := range packs {
		for _, warning := range p.Warnings() {
			fmt.Fprintln(to, warning)
		}
	}
}
