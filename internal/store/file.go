package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const (
	maxBatch   = 256
	sweepEvery = time.Second
)

// A file is a store in bbolt. One goroutine owns it, and commits together the
// transactions that arrived during the last commit.
type file struct {
	path string
	now  func() time.Time
	jobs chan *job

	isShared bool      // it is open only during a commit
	released time.Time // when a shared file was last closed

	stop    context.CancelFunc
	stopped chan struct{}

	db       *boltFile // nil until it could be opened
	broken   error     // why db can be neither used nor closed
	closeErr error
}

type job struct {
	ctx     context.Context
	change  func(Tx) error
	running sync.Mutex
	err     error
	done    chan struct{}
}

func openFile(path string, isShared bool, now func() time.Time) (Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("the store %s: cannot find the folder %s: create it", path, filepath.Dir(path))
	}
	ctx, stop := context.WithCancel(context.Background())
	f := &file{path: path, now: now, isShared: isShared, jobs: make(chan *job), stop: stop, stopped: make(chan struct{})}
	go f.serve(ctx)
	return f, nil
}

func (f *file) Update(ctx context.Context, _ string, change func(Tx) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, transactionTimeout, errSlow)
	defer cancel()
	j := &job{ctx: ctx, change: change, done: make(chan struct{})}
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
		// change must not outlive this call: it writes to the caller's variables.
		j.running.Lock()
		defer j.running.Unlock()
		return context.Cause(ctx)
	}
}

// View takes its turn among the writers, so it sees only what is on disk.
func (f *file) View(ctx context.Context, read func(Tx) error) error {
	return f.Update(ctx, "", readOnly(read))
}

func (f *file) Close() error {
	f.stop()
	<-f.stopped
	return f.closeErr
}

func (f *file) serve(ctx context.Context) {
	defer close(f.stopped)
	sweep := time.NewTimer(sweepEvery)
	for {
		select {
		case first := <-f.jobs:
			f.commit(f.gather(first))
		case <-sweep.C:
			sweep.Reset(f.sweep())
		case <-ctx.Done():
			if f.isOpen() {
				f.closeErr = f.db.Close()
			}
			return
		}
	}
}

func (f *file) isOpen() bool { return f.db != nil && f.db.DB != nil && f.broken == nil }

func (f *file) gather(first *job) []*job {
	batch := []*job{first}
	for len(batch) < maxBatch {
		select {
		case next := <-f.jobs:
			batch = append(batch, next)
		default:
			return batch
		}
	}
	return batch
}
