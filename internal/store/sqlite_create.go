package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"toolgate.example/toolgate/internal/history"
)

const (
	// fileFormat is SQLite's user_version. Format 1 was bbolt's.
	fileFormat = 2
	// applicationID marks an SQLite file as toolgate's. It spells "tlgt".
	applicationID = 0x746c6774
	// pageSize is half the usual, since a commit writes about ten pages and changes little in each.
	pageSize = 2048
)

// The files beside a store are named for it.
const (
	walSuffix   = "-wal"
	shmSuffix   = "-shm"
	lockSuffix  = "-lock"
	draftSuffix = "-draft"
)

// schema makes the table toolgate first, so that the id lies in the file's first pages.
// Its generation rises after each checkpoint, and so tells the file from an older copy.
//
// Entries have row ids: new rows then lie side by side, and only the small
// index of keys is written all over. Their expiry is in Unix nanoseconds, or NULL.
const schema = `
CREATE TABLE toolgate (id TEXT, generation BLOB);
CREATE TABLE entries (key BLOB UNIQUE, expires INTEGER, value BLOB);
`

const expiryIndex = `CREATE INDEX expiries ON entries (expires) WHERE expires IS NOT NULL`

// An entrySource visits the entries that a new file starts with.
type entrySource func(visit func(key string, e entry) error) error

func noEntries(func(string, entry) error) error { return nil }

// writeDraft makes a store under another name, so that it can appear whole. An
// empty file is then never a new store, but always one that has lost its content.
func writeDraft(path, id string, entries entrySource) error {
	draft, err := os.OpenFile(path+draftSuffix, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600) //nolint:gosec // the operator names the store
	if err != nil {
		return err
	}
	defer draft.Close()
	inheritOwner(draft, path)
	db, err := sql.Open("sqlite", sqliteURI(draft.Name(), "rw", "temp_store(FILE)"))
	if err != nil {
		return err
	}
	if err := errors.Join(fillDraft(db, id, entries), db.Close()); err != nil {
		return err
	}
	return draft.Sync()
}

func fillDraft(db *sql.DB, id string, entries entrySource) error {
	w, err := newWriter(db)
	if err != nil {
		return err
	}
	defer w.close()
	settings := fmt.Sprintf(`
		PRAGMA page_size = %d; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA auto_vacuum = INCREMENTAL;
		BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d;`, pageSize, applicationID, fileFormat)
	if err := w.exec(settings + schema); err != nil {
		return err
	}
	if err := w.exec(`INSERT INTO toolgate VALUES (?, ?)`, id, encodeGeneration(0)); err != nil {
		return err
	}
	for _, statement := range history.SQLite.Schema() {
		if err := w.exec(statement); err != nil {
			return err
		}
	}
	if err := entries(w.put); err != nil {
		return err
	}
	_, err = w.conn.ExecContext(context.Background(), expiryIndex+`; COMMIT; PRAGMA journal_mode = WAL`)
	return err
}

// publishDraft gives the draft the store's name. What an earlier store left
// beside that name goes first, since SQLite would apply its log to the new file.
func publishDraft(path string) error {
	for _, suffix := range []string{walSuffix, shmSuffix} {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := syncFolder(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Rename(path+draftSuffix, path); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

// syncFolder makes a new file's name outlast a power cut.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" { // which refuses to flush a folder that is open for reading
		return nil
	}
	folder, err := os.Open(path) //nolint:gosec // the operator names the store
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
