package replay

import "toolgate.example/toolgate/internal/recording"

const windowSize = 10_000

// A request is what the parts of its response need of it.
type request struct {
	recording.Circumstances
	storedTools bool // as the new packs have it
	ended       bool // it, or an earlier call in its response, would now be refused
}

// A window remembers the latest requests: windowSize of them, and at most as many again.
type window struct{ newer, older map[string]*request }

func (w *window) add(id string, r *request) {
	if w.newer == nil || len(w.newer) == windowSize {
		w.older = w.newer
		w.newer = map[string]*request{}
	}
	w.newer[id] = r
}

func (w *window) find(id string) *request {
	if r := w.newer[id]; r != nil {
		return r
	}
	return w.older[id]
}
