package store

import (
	"os"
	"strconv"
	"sync"
	"testing"
)

func increment(tx Tx) error {
	count, _ := strconv.Atoi(string(tx.Get("count")))
	tx.Put("count", []byte(strconv.Itoa(count+1)), forever)
	return nil
}

// A file's lock belongs to one opening of it, so these stores exclude each other as processes do.
func TestBusyUsersOfASharedFileLoseNoWrite(t *testing.T) {
	const users, writes = 4, 25
	address := Shared(tempFile(t))
	var running sync.WaitGroup
	for range users {
		s := open(t, address)
		running.Go(func() {
			for range writes {
				if err := s.Update(t.Context(), "", increment); err != nil {
					t.Error(err)
				}
			}
		})
	}
	running.Wait()
	expect(t, open(t, address), "count", strconv.Itoa(users*writes))
}

func TestASharedFileIsAnOrdinaryOne(t *testing.T) {
	path := tempFile(t)
	alone := open(t, path)
	succeeds(t, put(t.Context(), alone, "first", "1"))
	succeeds(t, alone.Close())

	shared := open(t, Shared(path))
	expect(t, shared, "first", "1")
	succeeds(t, put(t.Context(), shared, "second", "2"))
	expect(t, open(t, path), "second", "2")
}

func TestASharedFileThatIsLostBetweenTurnsIsNoticed(t *testing.T) {
	path := tempFile(t)
	s := open(t, Shared(path))
	expect(t, s, "key", "")
	older, err := os.ReadFile(path)
	succeeds(t, err)
	succeeds(t, put(t.Context(), s, "key", "value"))

	succeeds(t, os.WriteFile(path, append(older, make([]byte, 1<<20)...), 0o600))
	fails(t, put(t.Context(), s, "key", "again"), "replaced")
	succeeds(t, os.Remove(path))
	fails(t, put(t.Context(), s, "key", "again"), "removed")
}
