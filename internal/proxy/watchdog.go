package proxy

import (
	"sync"
	"time"
)

// A watchdog acts when one wait has lasted too long. It is started and stopped
// for each event of a stream, so it leaves its timer alone: setting a timer
// wakes another thread. The timer fires once in each timeout, and looks.
type watchdog struct {
	timeout time.Duration
	act     func()

	mu       sync.Mutex
	since    time.Time   // zero unless a wait is under way
	timer    *time.Timer // nil unless it is set
	isClosed bool
}

// start begins a wait, or begins it anew.
func (w *watchdog) start() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.isClosed {
		return
	}
	w.since = time.Now()
	if w.timer == nil {
		w.timer = time.AfterFunc(w.timeout, w.look)
	}
}

func (w *watchdog) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.since = time.Time{}
}

// close stops it for good, and frees its timer.
func (w *watchdog) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.isClosed = true
	w.since = time.Time{}
	if w.timer != nil {
		w.timer.Stop()
	}
}

func (w *watchdog) look() {
	if w.isOverdue() {
		w.act()
	}
}

// isOverdue sets the timer again for a wait that has time left.
func (w *watchdog) isOverdue() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	isWaiting := !w.since.IsZero()
	left := w.timeout - time.Since(w.since)
	if isWaiting && left > 0 {
		w.timer.Reset(left)
		return false
	}
	w.timer = nil
	return isWaiting
}
