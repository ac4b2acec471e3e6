package store

import (
	"context"
	"os"
	"time"
)

// lockPoll is how often a process that waits tries a lock.
const lockPoll = 500 * time.Microsecond

// awaitLock takes a file's exclusive lock, which ends with its process.
func awaitLock(ctx context.Context, f *os.File) error {
	return poll(ctx, func() (bool, error) { return tryLock(f) })
}

// poll repeats try until that succeeds or fails. It tries at least once.
func poll(ctx context.Context, try func() (bool, error)) error {
	began := time.Now()
	for {
		succeeded, err := try()
		if succeeded || err != nil {
			return err
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		// A long wait is not for a commit, and needs no haste.
		if time.Since(began) > time.Second {
			time.Sleep(10 * lockPoll)
		}
		time.Sleep(lockPoll)
	}
}
