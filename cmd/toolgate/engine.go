package main

import (
	"fmt"
	"io"
	"os"

	"toolgate.example/toolgate/policy"
)

// engineFlags are shared by serve and check.
type engineFlags struct {
	Pack    []string `required:"" sep:"none" placeholder:"FILE|DIR" help:"A pack, or a folder of packs. May be repeated."`
	MaxBody byteSize `default:"32MiB" placeholder:"SIZE" help:"The largest body to read, once decompressed (${default})."`
}

func (f *engineFlags) load() ([]*policy.Pack, error) {
	packs, err := policy.Load(f.Pack...)
	printWarnings(os.Stderr, packs)
	return packs, err
}

func printWarnings(to io.Writer, packs []*policy.Pack) {
	for _, pack := range packs {
		for _, warning := range pack.Warnings() {
			fmt.Fprintln(to, warning)
		}
	}
}
