package store

import (
	"context"
	"fmt"
	"time"
)

const (
	checkpointEvery = 500 * time.Millisecond
	// After busyUses a checkpoint comes early. That leaves little to the commit that
	// finishes it, which it can do only in the pause between two checkpoints.
	busyUses        = 1024
	checkpointPause = 50 * time.Millisecond
	// vacuumStep is the most pages that one step gives back, and the most that stay free.
	vacuumStep = 256
)

// checkpoints leaves its failures to the commits, which meet them too.
func (f *file) checkpoints() {
	last := time.Now()
	pause := checkpointPause
	for {
		select {
		case <-time.After(pause):
		case <-f.life.Done():
			return
		}
		used := f.used.Load()
		if used == 0 {
			pause = checkpointEvery
			continue
		}
		pause = checkpointPause
		isBusy := used >= busyUses
		if !isBusy && time.Since(last) < checkpointEvery {
			continue
		}
		f.used.Store(0)
		last = time.Now()
		err := f.attempt((*sqliteFile).checkpoint)
		if err == nil && !isBusy && f.used.Load() > 0 {
			_ = f.submit(f.life, &job{alone: (*sqliteFile).finishCheckpoint})
		}
	}
}

// sweep takes one step of removing expired entries or shrinking the file, and returns the time until the next.
func (f *file) sweep() time.Duration {
	if f.db.Load() == nil {
		return sweepEvery
	}
	var due, free int
	err := f.attempt(func(db *sqliteFile) error {
		if err := db.guard.check(); err != nil {
			return err
		}
		now := nanos(f.now())
		// An idle process looks without the write lock.
		const look = `SELECT (SELECT count(*) FROM (` + expiredRows + `)), freelist_count FROM pragma_freelist_count`
		if err := db.writer.scan(look, []any{now, sweepStep}, &due, &free); err != nil {
			return err
		}
		if due == 0 && free <= vacuumStep {
			return nil
		}
		return f.update(db, func(w *sqliteWriter) (bool, error) {
			if err := w.exec(`DELETE FROM entries WHERE rowid IN (`+expiredRows+`)`, now, sweepStep); err != nil {
				return false, err
			}
			if free <= vacuumStep {
				return true, nil
			}
			_, err := w.conn.ExecContext(context.Background(), fmt.Sprintf(`PRAGMA incremental_vacuum(%d)`, vacuumStep))
			return true, err
		})
	})
	hasMore := due == sweepStep || free > 2*vacuumStep
	if err == nil && hasMore {
		return 5 * time.Millisecond
	}
	return sweepEvery
}

const expiredRows = `SELECT rowid FROM entries WHERE expires <= ? LIMIT ?`
