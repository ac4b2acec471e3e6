package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

func fileOriginal(ctx context.Context, path string) (*original, error) {
	isBolt, err := inspect(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errMissing
	}
	if err != nil {
		return nil, err
	}
	if isBolt {
		old, err := openBolt(path)
		if err != nil {
			return nil, err
		}
		return &original{id: old.id, entries: liveOnly(ctx, old.each), close: old.Close}, nil
	}
	s, err := openFile(path, time.Now)
	if err != nil {
		return nil, err
	}
	f, _ := s.(*file)
	return originalOf(ctx, f, liveOnly(ctx, func(visit func(string, entry) error) error { return f.each(ctx, visit) }))
}

// copyToFile fills a draft, which gets the store's name last.
func copyToFile(ctx context.Context, o *original, path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if err := requireAbsent(path); err != nil {
		return err
	}
	lock, err := os.OpenFile(path+lockSuffix, os.O_RDWR|os.O_CREATE, 0o600) //nolint:gosec // the operator names the store
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := awaitLock(ctx, lock); err != nil {
		return err
	}
	defer unlock(lock)
	if err := requireAbsent(path); err != nil { // another process may have been quicker
		return err
	}
	draft := path + draftSuffix
	removeDraft(draft)
	defer removeDraft(draft)
	if err := writeDraft(path, o.id, o.each); err != nil {
		return err
	}
	s, err := openFile(draft, time.Now)
	if err != nil {
		return err
	}
	if err := errors.Join(o.copyHistory(ctx, History(s)), s.Close()); err != nil {
		return err
	}
	if sizeOf(draft+walSuffix) > 0 {
		return fmt.Errorf("the log of %s could not be applied: is the disk full?", draft)
	}
	return publishDraft(path)
}

func requireAbsent(path string) error {
	_, err := os.Lstat(path)
	if err == nil {
		return errors.New("it exists already, and is left as it is: name a new file")
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func removeDraft(draft string) {
	for _, suffix := range []string{"", walSuffix, shmSuffix, lockSuffix} {
		_ = os.Remove(draft + suffix) // most are absent
	}
}
