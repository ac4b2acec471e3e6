package store

import (
	"errors"
	"io/fs"
	"os"

	bolt "go.etcd.io/bbolt"
)

// checkInPlace comes before any read: bbolt maps the file into memory, and
// a page that is no longer there would end the process.
func (f *boltFile) checkInPlace() error {
	info, err := os.Stat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errRemoved
	case err != nil:
		return err
	case !os.SameFile(info, f.opened):
		return errReplaced
	case info.Size() < max(f.size, f.opened.Size()):
		return errCutShort
	}
	return nil
}

// checkContent finds another store, or an older copy, that was written over the file.
func (f *boltFile) checkContent(tx *bolt.Tx) error {
	header := tx.Bucket(headerBucket)
	if tx.ID() <= f.lastTx || header == nil {
		return errReplaced
	}
	if id, _ := storeID(string(header.Get(headerKey))); id != f.id {
		return errReplaced
	}
	return nil
}

// update flushes only if work wrote. The file is checked afterwards too, since
// a write to one that has been removed succeeds.
func (f *boltFile) update(work func(*bolt.Tx) (wrote bool, err error)) error {
	if err := f.checkInPlace(); err != nil {
		return err
	}
	tx, err := f.Begin(true)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only after a commit
	if err := f.checkContent(tx); err != nil {
		return err
	}
	number := tx.ID()
	f.lastTx = number - 1
	f.size = tx.Size()
	wrote, err := work(tx)
	if err != nil || !wrote {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	f.lastTx = number
	return f.checkInPlace()
}
