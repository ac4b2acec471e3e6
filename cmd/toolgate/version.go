package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is set by the linker in a release.
var version string

type versionCommand struct{}

func (versionCommand) Run() error {
	built := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		built = info.Main.Version
	}
	_, err := fmt.Printf("toolgate %s %s %s/%s\n", cmp.Or(version, built), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
