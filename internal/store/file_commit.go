package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
)

// commit runs a batch with at most one flush. From the first job that writes,
// every outcome may rest on that write, and so waits for the flush.
func (f *file) commit(batch []*job) {
	waiting := batch
	err := f.transact(func(t table) (wrote bool, err error) {
		for _, j := range batch {
			t.now = f.now()
			writes := j.run(t)
			if err := t.apply(writes); err != nil {
				return false, err
			}
			wrote = wrote || len(writes) > 0
			if !wrote {
				close(j.done)
				waiting = waiting[1:]
			}
		}
		return wrote, nil
	})
	for _, j := range waiting {
		if err != nil {
			j.err = fmt.Errorf("the store %s: %w", f.path, err)
		}
		close(j.done)
	}
}

func (j *job) run(t table) (writes map[string]entry) {
	j.running.Lock()
	defer j.running.Unlock()
	j.err = context.Cause(j.ctx)
	if j.err == nil {
		writes, j.err = run(t, j.change)
	}
	return writes
}

// sweep takes one step, and returns the time until the next.
func (f *file) sweep() time.Duration {
	if f.db == nil {
		return sweepEvery
	}
	var deletions map[string]entry
	err := f.transact(func(t table) (bool, error) {
		t.now = f.now()
		deletions = t.expired()
		return len(deletions) > 0, t.apply(deletions)
	})
	if err == nil && len(deletions) == sweepStep {
		return time.Millisecond
	}
	if f.isShared {
		return sharedSweepEvery
	}
	return sweepEvery
}

// transact opens the file if need be, and flushes only if work wrote.
func (f *file) transact(work func(table) (wrote bool, err error)) error {
	if f.broken != nil {
		return f.broken
	}
	// bbolt panics on a damaged page, and faults on one that is cut away while it reads.
	debug.SetPanicOnFault(true)
	if f.isShared {
		defer f.release()
	}
	err := recovering(func() error {
		if err := f.open(); err != nil {
			return err
		}
		return f.db.update(func(tx *bolt.Tx) (bool, error) {
			return work(table{
				entries:  boltTree{tx.Bucket(entriesBucket)},
				expiries: boltTree{tx.Bucket(expiriesBucket)},
				id:       f.db.id,
			})
		})
	})
	if errors.Is(err, errPanicked) && f.db != nil { // bbolt may have kept its locks
		f.broken = cmp.Or[error](f.db.checkInPlace(), errDamaged)
		return f.broken
	}
	return err
}

// open opens the file, unless it is open.
func (f *file) open() (err error) {
	switch {
	case f.isOpen():
		return nil
	case f.isShared:
		return f.acquire()
	default:
		f.db, err = openBolt(f.path, lock)
		return err
	}
}
