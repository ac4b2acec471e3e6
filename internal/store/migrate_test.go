package store

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
)

var migrationKills = flag.Int("migration-kills", 12, "how many migrations to kill")

const oldEntries = 1500

var oldExpiry = time.Now().Add(time.Hour)

// writeFormat1 returns the file's bytes. Every second entry expires.
func writeFormat1(t *testing.T, path string) []byte {
	writeBolt(t, path, headerBucket, "toolgate 1 OLDSTORE")
	db, err := bolt.Open(path, 0o600, nil)
	succeeds(t, err)
	succeeds(t, db.Update(func(tx *bolt.Tx) error {
		entries, err := tx.CreateBucket(entriesBucket)
		for i := 0; i < oldEntries && err == nil; i++ {
			expires := []time.Time{forever, oldExpiry}[i%2]
			err = entries.Put(fmt.Appendf(nil, "key-\x00\xff%d", i), fmt.Appendf(stamp(expires), "%0200d", i))
		}
		return err
	}))
	succeeds(t, db.Close())
	return contentOf(t, path)
}

func contentOf(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	succeeds(t, err)
	return content
}

func expectMigrated(t *testing.T, path string, old []byte) {
	t.Helper()
	now := oldExpiry.Add(-1)
	s, err := Open(t.Context(), path, func() time.Time { return oldExpiry.Add(-1) })
	succeeds(t, err)
	defer s.Close()
	f, _ := s.(*file)
	for i := range oldEntries {
		key := fmt.Sprintf("key-\x00\xff%d", i)
		expect(t, s, key, fmt.Sprintf("%0200d", i))
		later, err := sqliteEntries{from: f.db.Load().reads, now: now.Add(1)}.get(key)
		if err != nil || (later == nil) != (i%2 == 1) {
			t.Fatalf("entry %d has the wrong expiry (%v)", i, err)
		}
	}
	if id := view(t, s, Tx.StoreID); id != "OLDSTORE" {
		t.Errorf("the id became %s", id)
	}
	copies, _ := filepath.Glob(path + copySuffix + "*")
	if len(copies) != 1 || !bytes.Equal(contentOf(t, copies[0]), old) {
		t.Errorf("want one whole copy, got %v", copies)
	}
}

func TestRacingMigrationsLeaveOneStore(t *testing.T) {
	path := tempFile(t)
	old := writeFormat1(t, path)
	var racing sync.WaitGroup
	for range 4 {
		racing.Go(func() {
			s, err := Open(t.Context(), path, time.Now)
			if err == nil {
				err = errors.Join(s.Update(t.Context(), "", increment), s.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	racing.Wait()
	expectMigrated(t, path, old)
	expect(t, open(t, path), "count", "4")
	if _, err := bolt.Open(path, 0o600, &bolt.Options{ReadOnly: true}); err == nil {
		t.Error("an earlier release could open the new file")
	}
}

func TestAMigrationWaitsForTheEarlierRelease(t *testing.T) {
	t.Parallel()
	path := tempFile(t)
	old := writeFormat1(t, path)
	earlier, err := bolt.Open(path, 0o600, &bolt.Options{NoFreelistSync: true})
	succeeds(t, err)
	s := open(t, path)
	fails(t, put(t.Context(), s, "key", "value"), "locked by another process")
	succeeds(t, earlier.Close())
	eventually(t, "it is migrated", func() bool { return put(t.Context(), s, "key", "value") == nil })
	expectMigrated(t, path, old)
}

func TestAMigrationKeepsAnEarlierCopy(t *testing.T) {
	path := tempFile(t)
	old := writeFormat1(t, path)
	succeeds(t, os.WriteFile(path+copySuffix, []byte("earlier"), 0o600))
	open(t, path)
	if string(contentOf(t, path+copySuffix)) != "earlier" || !bytes.Equal(contentOf(t, path+copySuffix+"-2"), old) {
		t.Error("a copy was lost")
	}
}

func TestADamagedFileOfFormat1IsRefusedUntouched(t *testing.T) {
	path := tempFile(t)
	damaged := writeFormat1(t, path)
	page := bytes.Index(damaged, []byte("\xff555")) / os.Getpagesize() * os.Getpagesize()
	whole := bytes.Clone(damaged)
	clear(damaged[page : page+os.Getpagesize()])
	for cause, content := range map[string][]byte{"damaged": damaged, "cut short": whole[:len(whole)/4]} {
		succeeds(t, os.WriteFile(path, content, 0o600))
		_, err := Open(t.Context(), path, time.Now)
		fails(t, err, cause)
		if !bytes.Equal(contentOf(t, path), content) {
			t.Errorf("the file that is %s was changed", cause)
		}
	}
}

func TestKillsDuringAMigrationLoseNothing(t *testing.T) {
	const variable = "TOOLGATE_TEST_MIGRATE"
	if path := os.Getenv(variable); path != "" {
		open(t, path)
		fmt.Fprintln(os.Stderr, "opened")
		time.Sleep(time.Minute)
	}
	t.Parallel()
	old := writeFormat1(t, tempFile(t))
	// The first round is not cut short, and shows how long a migration takes.
	var whole time.Duration
	left := map[string]int{}
	for round := range *migrationKills + 1 {
		path := tempFile(t)
		succeeds(t, os.WriteFile(path, old, 0o600))
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$") //nolint:gosec // this test binary
		child.Env = append(os.Environ(), variable+"="+path)
		pipe, err := child.StderrPipe()
		succeeds(t, errors.Join(err, child.Start()))
		said := bufio.NewScanner(pipe)
		awaitLine(t, said, "migrating")
		began := time.Now()
		if round == 0 {
			awaitLine(t, said, "opened")
			whole = time.Since(began)
		} else {
			time.Sleep(whole * time.Duration(round-1) / time.Duration(*migrationKills))
		}
		succeeds(t, child.Process.Kill())
		_ = child.Wait()
		names, _ := filepath.Glob(path + "?*")
		left[strings.ReplaceAll(fmt.Sprint(names), path, "")]++
		expectMigrated(t, path, old)
	}
	t.Log("the kills left", left)
}

func awaitLine(t *testing.T, lines *bufio.Scanner, text string) {
	for lines.Scan() {
		if strings.Contains(lines.Text(), text) {
			return
		}
	}
	t.Fatalf("the child never said %q", text)
}
