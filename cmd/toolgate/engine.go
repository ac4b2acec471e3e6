package main

import (
	"fmt"
	"io"
	"os"

	"toolgate.example/toolgate/internal/pack"
)

// engineFlags are shared by serve and check.
type engineFlags struct {
	Pack    []string `required:"" sep:"none" placeholder:"FILE|DIR" help:"A pack, or a folder of packs. May be repeated."`
	MaxBody byteSize `default:"32MiB" placeholder:"SIZE" help:"The largest body to read, once decompressed (${default})."`
}

func (f *engineFlags) load() ([]*pack.Pack, error) {
	packs, err := pack.Load(f.Pack...)
	printWarnings(os.Stderr, packs)
	return packs, err
}

func printWarnings(to io.Writer, packs []*pack.Pack) {
	for _, loaded := range packs {
		for _, warning := range loaded.Warnings() {
			fmt.Fprintln(to, warning)
		}
	}
}
