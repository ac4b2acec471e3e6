package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// A file of format 1 is bbolt's. It is only ever read, to be migrated.

var (
	headerBucket  = []byte("toolgate")
	entriesBucket = []byte("entries")
	headerKey     = []byte("header")
)

// boltPatience is enough for an earlier release's run or stdio, which lock the file for one commit.
const boltPatience = time.Second

var errLocked = errors.New("it is locked by another process: stop that one")

type boltFile struct {
	*bolt.DB

	id string
}

// openBolt opens a store of format 1, and locks out every earlier release.
func openBolt(path string) (*boltFile, error) {
	var opened *os.File
	options := &bolt.Options{ReadOnly: true, Timeout: boltPatience}
	options.OpenFile = func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
		opened, err = os.OpenFile(name, flag, mode) //nolint:gosec // the operator names the store
		return opened, err
	}
	db, err := bolt.Open(path, 0o600, options)
	_, isSystemError := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, errLocked
	case isSystemError:
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%w (%w)", errForeign, err)
	}
	f := &boltFile{DB: db}
	// bbolt's lock for reading would let an earlier release start, and wait to write to the old file.
	ctx, cancel := context.WithTimeoutCause(context.Background(), boltPatience, errLocked)
	defer cancel()
	err = awaitLock(ctx, opened)
	if err == nil {
		err = f.identify(opened)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return f, nil
}

// identify reads the id in the file's header.
func (f *boltFile) identify(opened *os.File) error {
	info, err := opened.Stat()
	if err != nil {
		return err
	}
	return f.view(func(tx *bolt.Tx) error {
		if tx.Size() > info.Size() {
			return errUnfitCutShort
		}
		header := tx.Bucket(headerBucket)
		if header == nil {
			return errForeign
		}
		f.id, err = storeID(string(header.Get(headerKey)))
		return err
	})
}

// each visits every entry, in the order of the keys.
func (f *boltFile) each(visit func(key string, e entry) error) error {
	return f.view(func(tx *bolt.Tx) error {
		return tx.Bucket(entriesBucket).ForEach(func(key, stamped []byte) error {
			return visit(string(key), unstamp(stamped))
		})
	})
}

// view turns bbolt's panic on a damaged page into an error.
func (f *boltFile) view(read func(*bolt.Tx) error) error {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	err := recovering(func() error { return f.View(read) })
	if errors.Is(err, errPanicked) {
		return errUnfitDamaged
	}
	return err
}
