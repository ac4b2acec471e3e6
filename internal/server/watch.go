package server

import (
	"context"
	"maps"
	"os"
	"slices"
	"time"

	"toolgate.example/toolgate/internal/packfile"
)

// A Watch loads files again once they have changed and come to rest. A file
// that is half written can be valid, and allow more than the whole.
type Watch struct {
	// Files may give another list after each Load.
	Files func() []string
	// Load reads the files and changes nothing. What it returns is called only
	// if they stood still meanwhile, and says whether trying again is pointless.
	Load func() (apply func() (final bool))
	// PerFile says that Load leaves out the files that are not [Watch.AtRest], so
	// that one which keeps changing delays no other. What it returns is always called.
	PerFile bool
	// Signalled, if set, is called at each signal.
	Signalled func()
	// Idle, if set, is called after each look that leaves nothing to load.
	Idle func()

	seen    snapshot        // at the last look
	earlier snapshot        // at the one before
	pending map[string]bool // the files that have changed since they were applied
	applied bool            // of seen
}

// Begin comes before a first load that is not the Watch's own, and saves it
// from loading the same files again.
func (w *Watch) Begin() {
	w.seen = w.snapshot()
	w.applied = true
}

// Run looks at the files at each interval or, if that is zero, after a signal.
// A signal also has files loaded that look unchanged.
func (w *Watch) Run(ctx context.Context, interval time.Duration, signals <-chan os.Signal) {
	polls := interval > 0
	if !polls {
		interval = time.Second
		w.applied = true
	}
	if w.seen == nil || !polls {
		w.seen = w.snapshot()
	}
	// Not a ticker, whose ticks come back to back after a slow load.
	timer := time.NewTimer(interval)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
			w.applied = false
			for path := range w.seen {
				w.markPending(path)
			}
			if w.Signalled != nil {
				w.Signalled()
			}
		case <-timer.C:
			if polls || !w.applied {
				w.look()
				if w.applied && w.Idle != nil {
					w.Idle()
				}
			}
			timer.Reset(interval)
		}
	}
}

// look loads the files if they are as at the last look, and not yet applied.
func (w *Watch) look() {
	moved := w.refresh()
	if w.PerFile {
		w.loadRested()
		return
	}
	if moved || w.applied {
		return
	}
	apply := w.Load()
	moved = w.refresh()
	if !moved {
		w.applied = apply()
	}
}

// loadRested loads if any file that has changed is now at rest.
func (w *Watch) loadRested() {
	rested := slices.DeleteFunc(slices.Collect(maps.Keys(w.pending)), w.hasMoved)
	if len(rested) > 0 {
		apply := w.Load()
		if apply() {
			for _, path := range rested {
				delete(w.pending, path)
			}
		}
		w.refresh() // the load may have found more files
	}
	w.applied = len(w.pending) == 0
}

// AtRest reports whether a file is as it was at the last two looks. Load asks after it has read the file.
func (w *Watch) AtRest(path string) bool {
	now, _ := os.Stat(path) // nil if it is missing
	return !w.hasMoved(path) && packfile.SameVersion(w.seen[path], now)
}

func (w *Watch) hasMoved(path string) bool {
	return !packfile.SameVersion(w.earlier[path], w.seen[path])
}

// refresh takes a snapshot, and reports whether it differs from the last.
func (w *Watch) refresh() (moved bool) {
	w.earlier = w.seen
	w.seen = w.snapshot()
	for _, files := range []snapshot{w.earlier, w.seen} {
		for path := range files {
			before, wasWatched := w.earlier[path]
			now, isWatched := w.seen[path]
			if wasWatched != isWatched || !packfile.SameVersion(before, now) {
				w.markPending(path)
				moved = true
			}
		}
	}
	return moved
}

func (w *Watch) markPending(path string) {
	if w.pending == nil {
		w.pending = map[string]bool{}
	}
	w.pending[path] = true
	w.applied = false
}

// A snapshot has nil for a file that is missing.
type snapshot map[string]os.FileInfo

// snapshot follows links, so that it sees a ConfigMap swap its ..data.
func (w *Watch) snapshot() snapshot {
	files := snapshot{}
	for _, path := range w.Files() {
		files[path], _ = os.Stat(path)
	}
	return files
}
