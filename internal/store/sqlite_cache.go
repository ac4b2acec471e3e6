package store

import (
	"bytes"
	"database/sql"
	"errors"
	"time"
)

// The writer remembers the entries that it has lately read or written, the
// absent ones too: a call's result asks for those that the call itself did.
const (
	maxRemembered     = 4096
	maxRememberedSize = 2048
)

// writerEntries is what a transaction that may write reads from a file.
type writerEntries struct {
	sqliteEntries

	writer *sqliteWriter
}

func (s writerEntries) get(key string) ([]byte, error) {
	e, isKnown := s.writer.recent[key]
	if isKnown {
		return e.at(s.now), nil
	}
	var expires sql.NullInt64
	err := s.from.scan(`SELECT expires, value FROM entries WHERE key = ?`, []any{[]byte(key)}, &expires, &e.value)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	if expires.Valid {
		e.expires = time.Unix(0, expires.Int64)
	}
	s.writer.remember(key, e)
	return e.at(s.now), nil
}

// apply leaves out the writes that would change nothing.
func (w *sqliteWriter) apply(writes map[string]entry) error {
	for key, e := range writes {
		old, isKnown := w.recent[key]
		if isKnown && bytes.Equal(old.value, e.value) && old.expires.Equal(e.expires) {
			continue
		}
		if err := w.put(key, e); err != nil {
			return err
		}
		w.remember(key, e)
	}
	return nil
}

func (w *sqliteWriter) remember(key string, e entry) {
	if len(w.recent) >= maxRemembered {
		clear(w.recent)
	}
	if len(key)+len(e.value) > maxRememberedSize {
		delete(w.recent, key)
		return
	}
	w.recent[key] = e
}

// refresh forgets all if another process has written. It runs under the write lock.
func (w *sqliteWriter) refresh() error {
	var version int64
	if err := w.scan(`PRAGMA data_version`, nil, &version); err != nil {
		return err
	}
	if version != w.dataVersion {
		clear(w.recent)
		w.dataVersion = version
	}
	return nil
}
