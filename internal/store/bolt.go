package store

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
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

// openBolt opens or creates the file, and returns it with its id.
func openBolt(path string) (*bolt.DB, string, error) {
	if err := inspect(path); err != nil {
		return nil, "", err
	}
	// A stored list of free pages would be rewritten by every commit, and is long after a big sweep.
	db, err := lock(path, bolt.Options{NoFreelistSync: true, FreelistType: bolt.FreelistMapType})
	if err != nil {
		discardStub(path, err)
		return nil, "", err
	}
	id, err := identify(db)
	if err == nil && id == "" {
		id, err = initialize(db)
	}
	if err != nil {
		db.Close()
		return nil, "", err
	}
	return db, id, nil
}

// discardStub empties a new file whose first four pages did not fit on the
// disk, or it would be refused for good.
func discardStub(path string, cause error) {
	failed, _ := errors.AsType[*fs.PathError](cause)
	if info, err := os.Stat(path); err == nil && failed != nil && failed.Op == "write" && info.Size() < 4*int64(os.Getpagesize()) {
		_ = os.Truncate(path, 0) // cause is the error to report
	}
}

// inspect refuses a file that is not ours before anything can write to it.
func inspect(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return unfit("it is not a file: name a file, in a folder that exists")
	case info.Size() == 0:
		return nil
	}
	db, err := lock(path, bolt.Options{ReadOnly: true})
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
		return unfit("it is damaged, and is left as it is: restore a copy")
	}
	return nil
}

func lock(path string, options bolt.Options) (*bolt.DB, error) {
	options.Timeout = time.Nanosecond // one try
	db, err := bolt.Open(path, 0o600, &options)
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, errors.New("it is locked by another process: stop that one, or have both share a Valkey")
	}
	if _, system := errors.AsType[syscall.Errno](err); err != nil && options.ReadOnly && !system {
		return nil, fmt.Errorf("%w (%w)", errForeign, err)
	}
	return db, err
}

// identify returns no id for a file that holds nothing yet.
func identify(db *bolt.DB) (id string, err error) {
	info, err := os.Stat(db.Path())
	if err != nil {
		return "", err
	}
	err = db.View(func(tx *bolt.Tx) error {
		if tx.Size() > info.Size() {
			return unfit("it is cut short, and is left as it is: restore a whole copy")
		}
		if first, _ := tx.Cursor().First(); first == nil {
			return nil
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

func initialize(db *bolt.DB) (string, error) {
	if err := syncFolder(filepath.Dir(db.Path())); err != nil {
		return "", err
	}
	header := newHeader()
	err := db.Update(func(tx *bolt.Tx) error {
		for _, name := range [][]byte{headerBucket, entriesBucket, expiriesBucket} {
			if _, err := tx.CreateBucket(name); err != nil {
				return err
			}
		}
		return tx.Bucket(headerBucket).Put(headerKey, []byte(header))
	})
	if err != nil {
		return "", err
	}
	return storeID(header)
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
		for key, value := cursor.Seek(key); key != nil && yield(key, value); {
			key, value = cursor.Next()
		}
	}
}
