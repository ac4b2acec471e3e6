package main

import (
	"os"
	"runtime/debug"
)

// tuneCollector trades a few MiB for fewer collections: the live heap is small,
// and nearly all that a check allocates is garbage once it is answered.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}
