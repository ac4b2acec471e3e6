package store

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// execSQL is another program that works on a file.
func execSQL(t *testing.T, path, query string, args ...any) {
	t.Helper()
	db, err := sql.Open("sqlite", sqliteURI(path, "rwc", "busy_timeout(5000)"))
	succeeds(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), query, args...)
	succeeds(t, err)
}

func TestAFileMayHaveAnyNameAndAllBesideItIsPrivate(t *testing.T) {
	for _, name := range []string{"a b.db", "a?mode=ro", "a#b", "100%.db", "%41", ":memory:", "file:a", "ü'\""} {
		folder := t.TempDir()
		succeeds(t, put(t.Context(), open(t, filepath.Join(folder, name)), "key", "value"))
		files, err := os.ReadDir(folder)
		succeeds(t, err)
		var found []string
		for _, file := range files {
			info, err := file.Info()
			succeeds(t, err)
			found = append(found, fmt.Sprintf("%s %o", file.Name(), info.Mode().Perm()))
		}
		if want := fmt.Sprintf("[%s 600 %[1]s-lock 600 %[1]s-shm 600 %[1]s-wal 600]", name); fmt.Sprint(found) != want {
			t.Errorf("got %v, want %s", found, want)
		}
	}
}

func TestALinkLeadsToTheSameStore(t *testing.T) {
	path := tempFile(t)
	old := writeFormat1(t, path)
	link := tempFile(t)
	succeeds(t, os.Symlink(path, link))
	succeeds(t, put(t.Context(), open(t, link), "key", "value"))
	expect(t, open(t, path), "key", "value")
	expectMigrated(t, path, old)
}

func TestOtherSQLiteFilesAreRefusedUntouched(t *testing.T) {
	foreign := tempFile(t)
	execSQL(t, foreign, `CREATE TABLE notes (text)`)
	newer := tempFile(t)
	succeeds(t, open(t, newer).Close())
	execSQL(t, newer, `PRAGMA user_version = 3`)
	for path, cause := range map[string]string{foreign: "not a toolgate store", newer: `format "3"`} {
		before := contentOf(t, path)
		_, err := Open(t.Context(), path, time.Now)
		fails(t, err, cause)
		if !bytes.Equal(before, contentOf(t, path)) {
			t.Errorf("%s: the file was changed", cause)
		}
	}
}

func TestAReadWaitsForNoWriter(t *testing.T) {
	s := open(t, tempFile(t))
	succeeds(t, put(t.Context(), s, "key", "before"))
	update(t, s, func(tx Tx) {
		tx.Put("key", []byte("after"), forever)
		expect(t, s, "key", "before")
	})
	expect(t, s, "key", "after")
}

func TestAFileShrinksAfterASweep(t *testing.T) {
	t.Parallel()
	path := tempFile(t)
	s := open(t, path)
	putAll := func(expires time.Time) {
		update(t, s, func(tx Tx) {
			for i := range 1000 {
				tx.Put(fmt.Sprint(i), make([]byte, 8<<10), expires)
			}
		})
	}
	putAll(forever)
	eventually(t, "it has grown", func() bool { return sizeOf(path) > 8_000_000 })
	putAll(time.Now())
	eventually(t, "it has shrunk", func() bool { return sizeOf(path) < 2<<20 })
	succeeds(t, put(t.Context(), s, "key", "value"))
}

func TestABackupOfAFileInUseOpens(t *testing.T) {
	path := tempFile(t)
	s := open(t, path)
	succeeds(t, put(t.Context(), s, "key", "value"))
	backup := tempFile(t)
	execSQL(t, path, `VACUUM INTO ?`, backup)
	execSQL(t, path, `PRAGMA wal_checkpoint(TRUNCATE)`)
	succeeds(t, put(t.Context(), s, "key", "later"))

	restored := open(t, backup)
	expect(t, restored, "key", "value")
	succeeds(t, put(t.Context(), restored, "key", "other"))
}

// A crash leaves a log. It belongs to the file that crashed, and would damage any other.
func TestALogIsAppliedOnlyToItsOwnFile(t *testing.T) {
	path := tempFile(t)
	s := open(t, path)
	succeeds(t, put(t.Context(), s, "key", "older"))
	succeeds(t, s.Close())
	older := contentOf(t, path)
	s = open(t, path)
	succeeds(t, put(t.Context(), s, "key", "newer"))
	succeeds(t, s.Close())
	newer := contentOf(t, path)
	s = open(t, path)
	succeeds(t, put(t.Context(), s, "key", "logged"))
	log := contentOf(t, path+walSuffix)

	for want, content := range map[string][]byte{"older": older, "logged": newer, "": nil} {
		crashed := tempFile(t)
		succeeds(t, os.WriteFile(crashed+walSuffix, log, 0o600))
		if content != nil {
			succeeds(t, os.WriteFile(crashed, content, 0o600))
		}
		expect(t, open(t, crashed), "key", want)
	}
}
