package httpbody

import (
	"runtime"
	"runtime/metrics"
)

// collectFrom is the size from which a reservation looks at the heap first.
const collectFrom = 2 << 20

// awaitCollection waits for the garbage collector if size more bytes would
// take the heap past the process's memory limit. A reservation is given back
// before its memory is, and the collector runs beside the program, so bodies
// would otherwise pile up on those that have left.
func awaitCollection(size int64) {
	if size < collectFrom {
		return
	}
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/gomemlimit:bytes"}}
	metrics.Read(samples)
	heap := samples[0].Value.Uint64()
	limit := samples[1].Value.Uint64()
	if heap+uint64(size) > limit {
		runtime.GC()
	}
}
