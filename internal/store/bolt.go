package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

var (
	headerBucket   = []byte("toolgate")
	entriesBucket  = []byte("entries")
	expiriesBucket = []byte("expiries")
	headerKey      = []byte("header")
)

// A boltFile is an open store, with what is needed to notice that another
// program has changed it.
type boltFile struct {
	*bolt.DB // nil while a shared file is left to other processes

	path   string
	id     string
	opened os.FileInfo
	// The last commit's number, and the bytes that it uses.
	lastTx int
	size   int64
}

// openBolt opens the file, or creates it if there is none.
func openBolt(path string, lock locker) (*boltFile, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := create(path); err != nil {
			return nil, err
		}
	}
	db, err := lockForWriting(path, lock)
	if err != nil {
		return nil, err
	}
	f := &boltFile{DB: db, path: path}
	f.id, err = identify(db)
	if err == nil {
		f.opened, err = os.Stat(path)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return f, nil
}

// A locker opens a file of bbolt's, and takes its lock.
type locker func(path string, options bolt.Options) (*bolt.DB, error)

func lockForWriting(path string, lock locker) (*bolt.DB, error) {
	if err := inspect(path, lock); err != nil {
		return nil, err
	}
	return lock(path, writeOptions)
}

// writeOptions store no list of free pages, which every commit would rewrite, and which is long after a big sweep.
var writeOptions = bolt.Options{NoFreelistSync: true, FreelistType: bolt.FreelistMapType, Timeout: readerPatience}

// inspectOptions try the lock once, since a writer keeps it for as long as it runs.
var inspectOptions = bolt.Options{ReadOnly: true, Timeout: time.Nanosecond}

// readerPatience is how long a writer waits for readers. The lock of inspect can
// outlast it: a child that the process forks meanwhile shares that lock until its exec.
const readerPatience = 2 * time.Second

// create makes a store under another name first, so that it appears whole. An
// empty file is then never a new store, but always one that has lost its content.
func create(path string) error {
	draft := path + ".new-" + rand.Text()
	defer os.Remove(draft)
	db, err := lock(draft, writeOptions)
	if err != nil {
		return err
	}
	if err := errors.Join(db.Update(initialize), db.Close()); err != nil {
		return err
	}
	err = os.Link(draft, path)
	if errors.Is(err, fs.ErrExist) { // another process was quicker
		return nil
	}
	if err != nil {
		return err
	}
	slog.Info("created a new store", "path", path)
	return syncFolder(filepath.Dir(path))
}

// inspect refuses a file that is not ours before anything can write to it.
func inspect(path string, lock locker) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return unfitError("it is not a file: name a file, in a folder that exists")
	case info.Size() == 0:
		return unfitError("its file is empty, and is left as it is: restore a copy, or remove the file to start a new store")
	}
	db, err := lock(path, inspectOptions)
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = identify(db)
	if err != nil {
		return err
	}
	// To open it for writing, bbolt walks every page in a goroutine of its own, where a panic ends the process.
	walk := func(tx *bolt.Tx) error {
		return tx.ForEach(func(_ []byte, bucket *bolt.Bucket) error {
			return bucket.ForEach(func(_, _ []byte) error { return nil })
		})
	}
	if recovering(func() error { return db.View(walk) }) != nil {
		return unfitError("it is damaged, and is left as it is: restore a copy")
	}
	return nil
}

var errLocked = errors.New("it is locked by another process: stop that one, or have both share a Valkey")

func lock(path string, options bolt.Options) (*bolt.DB, error) {
	db, err := bolt.Open(path, 0o600, &options)
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, errLocked
	}
	if _, system := errors.AsType[syscall.Errno](err); err != nil && options.ReadOnly && !system {
		return nil, fmt.Errorf("%w (%w)", errForeign, err)
	}
	return db, err
}

// identify returns the id in the file's header.
func identify(db *bolt.DB) (id string, err error) {
	info, err := os.Stat(db.Path())
	if err != nil {
		return "", err
	}
	err = db.View(func(tx *bolt.Tx) error {
		if tx.Size() > info.Size() {
			return unfitError("it is cut short, and is left as it is: restore a whole copy")
		}
		header := tx.Bucket(headerBucket)
		if header == nil {
			return errForeign
		}
		id, err = storeID(string(header.Get(headerKey)))
		return err
	})
	return id, err
}

func initialize(tx *bolt.Tx) error {
	for _, name := range [][]byte{headerBucket, entriesBucket, expiriesBucket} {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	return tx.Bucket(headerBucket).Put(headerKey, []byte(newHeader()))
}

// syncFolder makes a new file's name outlast a power cut.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" { // which refuses to flush a folder that is open for reading
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}

type boltTree struct{ *bolt.Bucket }

func (t boltTree) From(key []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		cursor := t.Cursor()
		for key, value := cursor.Seek(key); key != nil; key, value = cursor.Next() {
			if !yield(key, value) {
				return
			}
		}
	}
}
