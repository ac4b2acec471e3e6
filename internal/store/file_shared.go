package store

import (
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"
)

// bbolt admits one process to a file. Processes share one by taking turns: each
// opens it for one batch of transactions, and closes it again.

const (
	sharedPrefix = "shared:"

	// lockPoll is how often a process that waits tries the lock.
	lockPoll = time.Millisecond
	// turnGap is the least time between two turns of one process. It is
	// longer than lockPoll, so that a busy process cannot keep the others out.
	turnGap = 3 * time.Millisecond
	// sharedSweepEvery is long, since a sweep takes a turn too.
	sharedSweepEvery = time.Minute
)

// Shared is the address of a file that several processes use at once.
func Shared(path string) string { return sharedPrefix + path }

// acquire begins a turn. What the process knew of the file is kept between
// turns, so that one which was removed or replaced meanwhile is noticed.
func (f *file) acquire() (err error) {
	time.Sleep(time.Until(f.released.Add(turnGap)))
	if f.db == nil {
		f.db, err = openBolt(f.path, awaitLock)
		return err
	}
	if err := f.db.checkInPlace(); err != nil {
		return err
	}
	f.db.DB, err = lockForWriting(f.path, awaitLock)
	return err
}

// release ends a turn.
func (f *file) release() {
	if !f.isOpen() {
		return
	}
	f.closeErr = f.db.Close()
	f.db.DB = nil
	f.released = time.Now()
}

// awaitLock waits for other processes. bbolt's own wait tries too seldom to find the gap between two turns.
func awaitLock(path string, options bolt.Options) (*bolt.DB, error) {
	options.Timeout = time.Nanosecond
	deadline := time.Now().Add(transactionTimeout)
	for {
		db, err := lock(path, options)
		if !errors.Is(err, errLocked) || time.Now().After(deadline) {
			return db, err
		}
		time.Sleep(lockPoll)
	}
}
