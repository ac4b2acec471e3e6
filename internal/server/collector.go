package server

import (
	"os"
	"runtime"
	"runtime/debug"
)

// TuneCollector sets the garbage collector's goal and its memory limit, unless
// GOGC and GOMEMLIMIT do. The live heap is small, so a few MiB more save many
// collections, and the limit makes it work harder only when large bodies fill
// the heap. Call it whenever packs have been loaded.
func TuneCollector(maxInFlight int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.FreeOSMemory()
		var atRest runtime.MemStats
		runtime.ReadMemStats(&atRest)
		debug.SetMemoryLimit(int64(2*maxInFlight) + 32<<20 + 3*int64(atRest.HeapAlloc))
	}
}
