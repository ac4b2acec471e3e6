package store

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"runtime"
)

const copySuffix = ".format1"

// migrate replaces a file of format 1. One rename does that, after all else is
// on disk, so a process that is killed leaves either format whole.
func migrate(path string) error {
	old, err := openBolt(path)
	if errors.Is(err, errLocked) {
		return fmt.Errorf("it has format 1, and cannot be migrated while %w", err)
	}
	if err != nil {
		return err
	}
	defer old.Close()
	slog.Info("migrating the store to SQLite", "path", path)
	if err := writeDraft(path, old.id, old.each); err != nil {
		return fmt.Errorf("it could not be migrated: %w", err)
	}
	kept, err := keepCopy(path)
	if err != nil {
		return err
	}
	if runtime.GOOS == "windows" { // which replaces no file that is open
		_ = old.Close()
	}
	if err := publishDraft(path); err != nil {
		return err
	}
	slog.Info("migrated the store, and kept a copy in its old format", "copy", kept)
	return nil
}

// WasMigrated reports whether s is an open file, beside which a migration has left its copy.
func WasMigrated(s Store) bool {
	f, isFile := s.(*file)
	if !isFile {
		return false
	}
	db := f.db.Load()
	return db != nil && sizeOf(db.path+copySuffix) > 0
}

// keepCopy gives the old file a second name, which takes no time or space.
// It never replaces the copy of an earlier migration.
func keepCopy(path string) (string, error) {
	old, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	name := path + copySuffix
	for n := 2; ; n++ {
		err := os.Link(path, name)
		if !errors.Is(err, fs.ErrExist) {
			return name, err
		}
		if taken, err := os.Stat(name); err == nil && os.SameFile(old, taken) {
			return name, nil // a migration got this far before
		}
		name = fmt.Sprint(path, copySuffix, "-", n)
	}
}
