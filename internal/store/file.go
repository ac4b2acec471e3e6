package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxBatch   = 256
	sweepEvery = time.Second
	// openPatience is how long a process waits at its start for a migration. A longer one goes on in the background.
	openPatience = 20 * time.Second
)

// A file is a store in SQLite. One goroutine writes, and commits together the
// transactions that arrived during the last commit.
type file struct {
	path string
	now  func() time.Time
	jobs chan *job

	db       atomic.Pointer[sqliteFile] // nil until it could be opened
	openErr  error
	nextOpen time.Time
	used     atomic.Int64 // commits and their transactions, since the last checkpoint

	life     context.Context
	stop     context.CancelFunc
	started  chan struct{} // closed after the first try to open it
	stopped  chan struct{}
	closeErr error
}

// A job has either a change, which may share a commit, or work that runs alone.
type job struct {
	ctx     context.Context
	change  func(Tx) error
	alone   func(*sqliteFile) error
	running sync.Mutex
	err     error
	done    chan struct{}
}

func openFile(path string, now func() time.Time) (Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("the store %s: cannot find the folder %s: create it", path, filepath.Dir(path))
	}
	f := &file{path: path, now: now, jobs: make(chan *job), started: make(chan struct{}), stopped: make(chan struct{})}
	f.life, f.stop = context.WithCancel(context.Background())
	go f.serve()
	select {
	case <-f.started:
	case <-time.After(openPatience):
	}
	return f, nil
}

func (f *file) Update(ctx context.Context, _ string, change func(Tx) error) error {
	return f.submit(ctx, &job{change: change})
}

func (f *file) submit(ctx context.Context, j *job) error {
	ctx, cancel := context.WithTimeoutCause(ctx, transactionTimeout, errSlow)
	defer cancel()
	j.ctx = ctx
	j.done = make(chan struct{})
	select {
	case f.jobs <- j:
	case <-f.stopped:
		return errClosed
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	select {
	case <-j.done:
		return j.err
	case <-ctx.Done():
		// The job must not outlive this call: it writes to the caller's variables.
		j.running.Lock()
		defer j.running.Unlock()
		return context.Cause(ctx)
	}
}

// View waits for no writer, and sees only what is on disk.
func (f *file) View(ctx context.Context, read func(Tx) error) error {
	db, err := f.forReading(ctx)
	if err != nil {
		return err
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true)) // see attempt
	_, err = run(sqliteEntries{from: db.reads, now: f.now(), id: db.guard.id}, readOnly(read))
	if codeOf(err) != 0 {
		return f.explain(err)
	}
	return err
}

func (f *file) forReading(ctx context.Context) (*sqliteFile, error) {
	switch {
	case f.life.Err() != nil:
		return nil, errClosed
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case f.db.Load() == nil:
		// Any job has the writer try to open the file.
		if err := f.submit(ctx, &job{alone: func(*sqliteFile) error { return nil }}); err != nil {
			return nil, err
		}
	}
	db := f.db.Load()
	return db, f.explain(db.guard.check())
}

// explain names the file in an error of its own.
func (f *file) explain(err error) error {
	if err == nil {
		return nil
	}
	if isDamage(err) || errors.Is(err, errPanicked) {
		err = errDamaged
	}
	return fmt.Errorf("the store %s: %w", f.path, err)
}

// Close lets a migration finish, which a short command would otherwise begin anew each time.
func (f *file) Close() error {
	f.stop()
	<-f.stopped
	return f.closeErr
}
