package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
)

func TestAFileIsPrivateAndLasts(t *testing.T) {
	path := tempFile(t)
	s := open(t, path)
	id := view(t, s, Tx.StoreID)
	succeeds(t, put(t.Context(), s, "key", "value"))
	succeeds(t, s.Close())

	s = open(t, path)
	expect(t, s, "key", "value")
	if again := view(t, s, Tx.StoreID); again != id {
		t.Errorf("the id changed from %s to %s", id, again)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v (%v), want it private", info, err)
	}
}

func TestAFileGoesByTheGivenClock(t *testing.T) {
	noon := time.Date(2001, 2, 3, 12, 0, 0, 0, time.UTC)
	s, err := Open(t.Context(), tempFile(t), func() time.Time { return noon })
	succeeds(t, err)
	defer s.Close()
	update(t, s, func(tx Tx) {
		tx.Put("due", []byte("value"), noon)
		tx.Put("later", []byte("value"), tx.Now().Add(1))
	})
	expect(t, s, "due", "")
	expect(t, s, "later", "value")
}

func writeBolt(t *testing.T, path string, bucket []byte, header string) {
	db, err := bolt.Open(path, 0o600, nil)
	succeeds(t, err)
	defer db.Close()
	succeeds(t, db.Update(func(tx *bolt.Tx) error {
		b, err := tx.CreateBucket(bucket)
		if err != nil {
			return err
		}
		return b.Put(headerKey, []byte(header))
	}))
}

func TestAnUnfitFileIsRefusedUntouched(t *testing.T) {
	text := func(lines int) func(string) {
		return func(path string) { succeeds(t, os.WriteFile(path, bytes.Repeat([]byte("a: b\n"), lines), 0o600)) }
	}
	for _, c := range []struct {
		cause string
		write func(path string)
	}{
		{"not a toolgate store", text(1)},
		{"not a toolgate store", text(20000)},
		{"not a toolgate store", func(path string) { writeBolt(t, path, []byte("other"), "") }},
		{`format "2"`, func(path string) { writeBolt(t, path, headerBucket, "toolgate 2 ID") }},
		{"cut short", func(path string) {
			s := open(t, path)
			succeeds(t, put(t.Context(), s, "key", strings.Repeat("v", 1<<20)))
			succeeds(t, errors.Join(s.Close(), os.Truncate(path, 1<<19)))
		}},
	} {
		path := tempFile(t)
		c.write(path)
		before, _ := os.ReadFile(path)
		_, err := Open(t.Context(), path, time.Now)
		fails(t, err, c.cause)
		if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
			t.Errorf("the file that is %s was changed", c.cause)
		}
	}
}

func TestAPathThatCannotBeAFile(t *testing.T) {
	_, err := Open(t.Context(), filepath.Join(t.TempDir(), "missing", "state.db"), time.Now)
	fails(t, err, "cannot find the folder")
	_, err = Open(t.Context(), t.TempDir(), time.Now)
	fails(t, err, "not a file")
}

func TestAFormatFoundLaterIsRefusedUntouched(t *testing.T) {
	path := tempFile(t)
	writeBolt(t, path, headerBucket, "toolgate 2 ID")
	holder, err := bolt.Open(path, 0o600, nil)
	succeeds(t, err)
	s := open(t, path)
	succeeds(t, holder.Close())
	before, _ := os.ReadFile(path)
	fails(t, put(t.Context(), s, "key", "value"), `format "2"`)
	if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
		t.Error("the file was changed")
	}
}

func TestABatchSharesOneFlushAndNoFault(t *testing.T) {
	var batch []*job
	for key, end := range map[string]func() error{
		"a":      func() error { return nil },
		"b":      func() error { return nil },
		"error":  func() error { return errors.New("on purpose") },
		"panics": func() error { panic("on purpose") },
	} {
		batch = append(batch, &job{ctx: t.Context(), done: make(chan struct{}), change: func(tx Tx) error {
			tx.Put(key, []byte("value"), forever)
			return end()
		}})
	}
	f, _ := open(t, tempFile(t)).(*file)
	before := flushes(t, f)
	succeeds(t, f.submit(t.Context(), &job{alone: func(*sqliteFile) error {
		f.commit(batch)
		return nil
	}}))

	for key, want := range map[string]string{"a": "value", "b": "value", "error": "", "panics": ""} {
		expect(t, f, key, want)
	}
	update(t, f, func(tx Tx) { tx.Get("a") })
	if n := flushes(t, f) - before; n != 1 {
		t.Errorf("four changes and five reads took %d flushes, want 1", n)
	}
}

func TestAWaitForTheFileEndsWithTheContext(t *testing.T) {
	s := open(t, tempFile(t))
	update(t, s, func(Tx) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		if err := put(ctx, s, "key", "value"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want the context's error", err)
		}
	})
	expect(t, s, "key", "")
}

// flushes counts the commits in a file's log, each of which ends with a frame that gives the file's size.
func flushes(t *testing.T, f *file) (n int) {
	t.Helper()
	log, err := os.ReadFile(f.path + walSuffix)
	succeeds(t, err)
	for at := logHeaderSize; at < len(log); at += frameHeaderSize + pageSize {
		if binary.BigEndian.Uint32(log[at+4:]) != 0 {
			n++
		}
	}
	return n
}
