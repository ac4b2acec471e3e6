package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"modernc.org/sqlite"
	sqlitecodes "modernc.org/sqlite/lib"
)

const (
	maxReaders = 8
	// writerCacheKiB holds the index of about a million keys. It is filled only as pages are used.
	writerCacheKiB = 64 << 10
	// maxLogPages is where a commit itself finishes a checkpoint, so that the log starts over.
	maxLogPages = 16384
	// keptLogBytes is what a log that grew past its usual size is cut back to.
	keptLogBytes = 40 << 20
)

// A sqliteFile is an open store. Its writer is for one goroutine; the rest is for any.
type sqliteFile struct {
	path    string
	guard   *guard
	turns   *os.File // see begin
	readers *sql.DB
	reads   *statements
	writers *sql.DB // the writer's connection, and one for checkpoints
	writer  *sqliteWriter

	noted   int64 // the generation that the last commit stored
	logSize int64
}

// tuneDriver sets what the driver can do only on some systems.
var tuneDriver = sync.OnceFunc(func() {
	_, _ = sqlite.OFDLocking(true) // closing another descriptor of the file then drops no lock
	_, _ = sqlite.Fdatasync(true)
})

// sqliteURI escapes a path, in which SQLite would take ?, # and % for syntax.
func sqliteURI(path, mode string, pragmas ...string) string {
	tuneDriver()
	uri := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: url.Values{"mode": {mode}, "_pragma": pragmas}.Encode(),
	}
	return uri.String()
}

func connect(path string) (*sqliteFile, error) {
	db := &sqliteFile{path: path}
	err := db.connectReaders()
	if err == nil {
		err = db.connectWriter()
	}
	if err == nil {
		err = db.guard.check()
	}
	if err == nil {
		return db, nil
	}
	_ = db.close(false)
	if isDamage(err) {
		return nil, errUnfitDamaged
	}
	return nil, err
}

func (db *sqliteFile) connectReaders() (err error) {
	db.guard, err = newGuard(db.path)
	if err != nil {
		return err
	}
	db.readers, err = sql.Open("sqlite", sqliteURI(db.path, "ro", "busy_timeout(2000)", "temp_store(MEMORY)"))
	if err != nil {
		return err
	}
	db.readers.SetMaxOpenConns(maxReaders)
	db.readers.SetMaxIdleConns(maxReaders)
	db.reads = &statements{prepare: db.readers.PrepareContext}
	return db.identify()
}

func (db *sqliteFile) connectWriter() (err error) {
	db.turns, err = os.Open(db.path + lockSuffix)
	if err != nil {
		return err
	}
	db.writers, err = sql.Open("sqlite", sqliteURI(db.path, "rw", "busy_timeout(2000)", "synchronous(FULL)", "fullfsync(ON)"))
	if err != nil {
		return err
	}
	db.writer, err = newWriter(db.writers)
	if err != nil {
		return err
	}
	// A backup may have another journal mode. The last statement opens the log.
	err = db.writer.exec(fmt.Sprintf(`
		PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = %d; PRAGMA journal_size_limit = %d;
		PRAGMA cache_size = -%d; PRAGMA temp_store = MEMORY; SELECT id FROM toolgate; PRAGMA busy_timeout = 0`,
		maxLogPages, keptLogBytes, writerCacheKiB))
	if err != nil {
		return err
	}
	return db.guard.flush()
}

// close applies the log and removes it, if no other process has the file open.
// Only a writer that closes last does that, so a file that is not whole is left to a reader.
func (db *sqliteFile) close(isWhole bool) error {
	var errs []error
	if db.readers != nil && isWhole {
		errs = append(errs, db.readers.Close())
	}
	if db.writer != nil {
		db.writer.close()
	}
	if db.writers != nil {
		errs = append(errs, db.writers.Close())
	}
	if db.readers != nil {
		errs = append(errs, db.readers.Close())
	}
	if db.turns != nil {
		errs = append(errs, db.turns.Close())
	}
	if db.guard != nil {
		errs = append(errs, db.guard.main.Close())
	}
	return errors.Join(errs...)
}

// checkpoint copies the log into the main file, beside the commits and not in their way.
func (db *sqliteFile) checkpoint() error {
	if err := db.guard.check(); err != nil {
		return err
	}
	if _, err := db.writers.ExecContext(context.Background(), `PRAGMA wal_checkpoint(PASSIVE)`); err != nil {
		return err
	}
	return db.guard.flush()
}

// finishCheckpoint is for the writer. It copies what was committed during a checkpoint,
// so that the log starts over: one that grows is slower to flush than one that is written again.
func (db *sqliteFile) finishCheckpoint() error {
	if err := db.guard.check(); err != nil {
		return err
	}
	return db.writer.exec(`PRAGMA wal_checkpoint(PASSIVE)`)
}

// codeOf is SQLite's primary result code, or 0 for any other error.
func codeOf(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}

func isDamage(err error) bool {
	return codeOf(err) == sqlitecodes.SQLITE_CORRUPT || codeOf(err) == sqlitecodes.SQLITE_NOTADB
}

func isBusy(err error) bool { return codeOf(err) == sqlitecodes.SQLITE_BUSY }
