package store

import (
	"context"
	"runtime/debug"
	"sync"
	"time"

	"toolgate.example/toolgate/internal/history"
)

// serve is the goroutine that writes.
func (f *file) serve() {
	defer close(f.stopped)
	_ = f.open() // the next job reports it
	close(f.started)
	var background sync.WaitGroup
	background.Go(f.checkpoints)
	sweep := time.NewTimer(sweepEvery)
	for {
		select {
		case first := <-f.jobs:
			f.work(first)
		case <-sweep.C:
			sweep.Reset(f.sweep())
		case <-f.life.Done():
			background.Wait()
			if f.db.Load() != nil {
				f.closeErr = f.attempt(func(db *sqliteFile) error { return db.close(db.guard.check() == nil) })
			}
			return
		}
	}
}

// open opens the file, unless it is open. A try that took long, such as a
// migration that filled the disk, is not repeated at once.
func (f *file) open() error {
	if f.db.Load() != nil {
		return nil
	}
	began := time.Now()
	if began.Before(f.nextOpen) {
		return f.openErr
	}
	db, err := openSQLite(f.life, f.path)
	f.db.Store(db)
	f.openErr = err
	if took := time.Since(began); took > 2*boltPatience {
		f.nextOpen = time.Now().Add(4 * took)
	}
	return err
}

// work runs the first job, and those that are waiting.
func (f *file) work(first *job) {
	var batch, alone []*job
	for j := first; j != nil; j = f.waiting(len(batch) + len(alone)) {
		if j.alone == nil {
			batch = append(batch, j)
		} else {
			alone = append(alone, j)
		}
	}
	if err := f.open(); err != nil {
		finish(append(batch, alone...), f.explain(err))
		return
	}
	if len(batch) > 0 {
		f.commit(batch)
	}
	for _, j := range alone {
		finish([]*job{j}, f.attempt(j.runAlone))
	}
}

// waiting returns the next job, or nil if there is none or enough are taken.
func (f *file) waiting(taken int) *job {
	if taken == maxBatch {
		return nil
	}
	select {
	case next := <-f.jobs:
		return next
	default:
		return nil
	}
}

// commit runs a batch with at most one flush. From the first job that writes,
// every outcome may rest on that write, and so waits for the flush.
func (f *file) commit(batch []*job) {
	waiting := batch
	err := f.attempt(func(db *sqliteFile) error {
		id := db.guard.id
		return f.update(db, func(w *sqliteWriter) (wrote bool, err error) {
			var recorded []history.Row
			for _, j := range batch {
				writes, rows := j.run(writerEntries{sqliteEntries{from: &w.statements, now: f.now(), id: id}, w})
				if codeOf(j.err) != 0 { // SQLite may have ended the transaction
					return false, j.err
				}
				if err := w.apply(writes); err != nil {
					return false, err
				}
				recorded = append(recorded, rows...)
				wrote = wrote || len(writes) > 0 || len(rows) > 0
				if !wrote {
					close(j.done)
					waiting = waiting[1:]
				}
			}
			return wrote, w.record(recorded)
		})
	})
	f.used.Add(int64(len(waiting)))
	finish(waiting, err)
}

// finish ends jobs with an error or, if there is none, with their own outcomes.
func finish(jobs []*job, err error) {
	for _, j := range jobs {
		if err != nil {
			j.err = err
		}
		close(j.done)
	}
}

func (j *job) run(from source) (writes map[string]entry, rows []history.Row) {
	j.running.Lock()
	defer j.running.Unlock()
	j.err = context.Cause(j.ctx)
	if j.err == nil {
		writes, rows, j.err = runRecording(from, j.change)
	}
	return writes, rows
}

func (j *job) runAlone(db *sqliteFile) error {
	j.running.Lock()
	defer j.running.Unlock()
	if j.ctx.Err() != nil {
		return context.Cause(j.ctx)
	}
	return j.alone(db)
}

// attempt outlasts a fault: SQLite maps the log's index into memory, and another program may cut it away.
func (f *file) attempt(work func(*sqliteFile) error) error {
	debug.SetPanicOnFault(true)
	return f.explain(recovering(func() error { return work(f.db.Load()) }))
}

// update gives up on another process's lock a little before its callers give up on it, so that they learn the cause.
func (f *file) update(db *sqliteFile, work func(*sqliteWriter) (wrote bool, err error)) error {
	ctx, cancel := context.WithTimeoutCause(f.life, transactionTimeout*9/10, errLocked)
	defer cancel()
	defer f.used.Add(1) // only once a commit is in the log
	return db.update(ctx, work)
}
