package store

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
)

// maxWalked is the size up to which a file is searched for damage when it is
// opened. In a larger one damage is found when it is read.
const maxWalked = 64 << 20

var errStaleLog = errors.New("its log was written for another copy of the file")

// openSQLite opens the file, after it has created or migrated it if need be.
func openSQLite(ctx context.Context, path string) (*sqliteFile, error) {
	// SQLite keeps its files beside a link's target.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if _, err := inspect(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	lock, err := os.OpenFile(path+lockSuffix, os.O_RDWR|os.O_CREATE, 0o600) //nolint:gosec // the operator names the store
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	inheritOwner(lock, path)
	if err := awaitLock(ctx, lock); err != nil {
		return nil, err
	}
	defer unlock(lock)
	if err := prepare(path); err != nil {
		return nil, err
	}
	db, err := connect(path)
	if !errors.Is(err, errStaleLog) {
		return db, err
	}
	aside := path + walSuffix + ".stale"
	if err := errors.Join(os.Rename(path+walSuffix, aside), os.Remove(path+shmSuffix)); err != nil {
		return nil, err
	}
	slog.Warn("the store's file was restored or replaced, so the log of the earlier one is set aside", "log", aside)
	return connect(path)
}

// prepare leaves a file of this format. It runs under the lock.
func prepare(path string) error {
	defer os.Remove(path + draftSuffix)
	isBolt, err := inspect(path)
	if isBolt {
		return migrate(path)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := os.Lstat(path); err == nil {
		return unfitError("it is a link to a file that does not exist: restore that, or name another")
	}
	if err := writeDraft(path, rand.Text(), noEntries); err != nil {
		return err
	}
	if err := publishDraft(path); err != nil {
		return err
	}
	slog.Info("created a new store", "path", path)
	return nil
}

// identify reads the id, and refuses a file that is not whole. It only reads,
// since a writer that closes would apply the log.
func (db *sqliteFile) identify() error {
	var head fileHead
	hasLog := sizeOf(db.path+walSuffix) > 0
	// A checkpoint that is under way, or was killed, leaves a short file that the log completes.
	if err := head.read(db.guard.main); err != nil {
		return err
	}
	if !hasLog && sizeOf(db.path) < head.size() {
		return errUnfitCutShort
	}
	var version int64
	var generation []byte
	const query = `SELECT id, generation, user_version FROM toolgate, pragma_user_version`
	if err := db.readers.QueryRowContext(context.Background(), query).Scan(&db.guard.id, &generation, &version); err != nil {
		return err
	}
	if err := errors.Join(checkFileFormat(version), head.read(db.guard.main)); err != nil {
		return err
	}
	isOtherCopy := head.generation(db.guard.id) < max(decodeGeneration(generation)-1, 0)
	if hasLog && isOtherCopy {
		return errStaleLog
	}
	if sizeOf(db.path) > maxWalked {
		return nil
	}
	const walk = `SELECT (SELECT count(*) FROM entries NOT INDEXED), (SELECT count(*) FROM entries WHERE key > x'')`
	var rows, keys int
	return db.readers.QueryRowContext(context.Background(), walk).Scan(&rows, &keys)
}
