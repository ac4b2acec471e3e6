package store

import (
	"context"
	"time"
)

// turnPatience bounds the wait behind a process that is next in line, which may have been suspended.
const turnPatience = 100 * time.Millisecond

// A log starts with a header, and has one more before each page.
const (
	logHeaderSize   = 32
	frameHeaderSize = 24
)

// update flushes only if work wrote. The files are checked afterwards too,
// since a write to one that has been removed succeeds.
func (db *sqliteFile) update(ctx context.Context, work func(*sqliteWriter) (wrote bool, err error)) error {
	if err := db.guard.check(); err != nil {
		return err
	}
	if err := db.begin(ctx); err != nil {
		return err
	}
	isCommitted := false
	defer func() {
		if !isCommitted {
			clear(db.writer.recent)
			_ = db.writer.exec(`ROLLBACK`) // after some errors SQLite has done it
		}
	}()
	if err := db.writer.refresh(); err != nil {
		return err
	}
	wrote, err := work(db.writer)
	if err != nil || !wrote {
		return err
	}
	if err := db.commit(); err != nil {
		return err
	}
	isCommitted = true
	return db.guard.check()
}

// begin takes SQLite's write lock. That has no queue, so a busy process would
// keep it for good. Whoever is next in line holds the lock file while it waits,
// and so the last writer cannot begin again before it.
func (db *sqliteFile) begin(ctx context.Context) error {
	if err := db.checkLog(); err != nil {
		return err
	}
	inLine, cancel := context.WithTimeout(ctx, turnPatience)
	defer cancel()
	if awaitLock(inLine, db.turns) == nil {
		defer unlock(db.turns)
	}
	return poll(ctx, func() (bool, error) {
		err := db.writer.exec(`BEGIN IMMEDIATE`)
		if isBusy(err) {
			return false, nil
		}
		return true, err
	})
}

// commit stores the generation after the one that is on disk in the main
// file. A log is thus never more than one ahead of the file that it belongs to.
func (db *sqliteFile) commit() error {
	next := db.guard.flushed.Load() + 1
	if next != db.noted {
		if err := db.writer.exec(`UPDATE toolgate SET generation = max(generation, ?)`, encodeGeneration(next)); err != nil {
			return err
		}
	}
	if err := db.writer.exec(`COMMIT`); err != nil {
		return err
	}
	db.noted = next
	db.logSize = sizeOf(db.path + walSuffix)
	return nil
}

// checkLog finds a log that has shrunk, and no longer has the pages that SQLite counts on.
func (db *sqliteFile) checkLog() error {
	size := sizeOf(db.path + walSuffix)
	if size >= db.logSize {
		return nil
	}
	var busy, pages, copied int64
	if err := db.writer.scan(`PRAGMA wal_checkpoint(NOOP)`, nil, &busy, &pages, &copied); err != nil {
		return err
	}
	size = sizeOf(db.path + walSuffix)
	if pages > 0 && size < logHeaderSize+pages*(frameHeaderSize+pageSize) {
		return errCutShort
	}
	db.logSize = size
	return nil
}
