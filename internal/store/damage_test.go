package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAFileWithADamagedPageIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.db")
	s, err := Open(t.Context(), path, time.Now)
	if err != nil {
		t.Fatal(err)
	}
	err = s.Update(t.Context(), "", func(tx Tx) error {
		for i := range 2000 {
			tx.Put(fmt.Sprint("key-", i), make([]byte, 200), time.Time{})
		}
		return nil
	})
	err = errors.Join(err, s.Close())
	data, readErr := os.ReadFile(path)
	page := bytes.Index(data, []byte("key-555")) / os.Getpagesize() * os.Getpagesize()
	clear(data[page : page+os.Getpagesize()])
	if err := errors.Join(err, readErr, os.WriteFile(path, data, 0o600)); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(t.Context(), path, time.Now); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}
