package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"

	"toolgate.example/toolgate/policy"
)

// engineFlags are those of every command that decides.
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

type byteSize int

func (s *byteSize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil || size == 0 || size > 1<<30 {
		return errors.New("give a size from 1 byte to 1GiB, such as 1048576 or 8MiB")
	}
	*s = byteSize(size)
	return nil
}
