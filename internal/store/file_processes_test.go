package store

import (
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
	address := tempFile(t)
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
