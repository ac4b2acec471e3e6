package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneCollector trades a few MiB for fewer collections, since the live heap is
// small, and has it work harder only when large bodies fill it. It is to be
// called whenever packs have been loaded.
func tuneCollector(maxInFlight int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.FreeOSMemory()
		var atRest runtime.MemStats
		runtime.ReadMemStats(&atRest)
		debug.SetMemoryLimit(int64(2*maxInFlight) + 64<<20 + 3*int64(atRest.HeapAlloc))
	}
}
