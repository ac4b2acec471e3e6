package store

import (
	"database/sql"
	"encoding/binary"
	"errors"
	"time"
)

// sqliteEntries is what a transaction reads from a file.
type sqliteEntries struct {
	from *statements
	now  time.Time
	id   string
}

func (s sqliteEntries) head() (time.Time, string, error) { return s.now, s.id, nil }

func (s sqliteEntries) get(key string) (value []byte, err error) {
	const query = `SELECT value FROM entries WHERE key = ? AND (expires IS NULL OR expires > ?)`
	err = s.from.scan(query, []any{[]byte(key), nanos(s.now)}, &value)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return value, err
}

// The limits are expressions, since SQLite prepares a statement anew for each value of a bare one.
func (s sqliteEntries) list(from, to string, limit int) ([]Item, error) {
	const query = `SELECT key, value FROM entries
		WHERE key >= +? AND key < +? AND (expires IS NULL OR expires > ?) ORDER BY key LIMIT ? + 0`
	rows, err := s.from.query(query, []byte(from), []byte(to), nanos(s.now), limit)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var items []Item
	for rows.Next() {
		var item Item
		if err := rows.Scan(&item.Key, &item.Value); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

func (s sqliteEntries) count(from, to string, limit int) (n int, err error) {
	const query = `SELECT count(*) FROM (SELECT 1 FROM entries WHERE key >= +? AND key < +? LIMIT ? + 0)`
	err = s.from.scan(query, []any{[]byte(from), []byte(to), limit}, &n)
	return n, err
}

// nanos is a time as the file has it, or 0 for never.
func nanos(at time.Time) int64 {
	return int64(binary.BigEndian.Uint64(stamp(at))) //nolint:gosec // a stamp is a positive int64
}

func (w *sqliteWriter) put(key string, e entry) error {
	if e.value == nil {
		return w.exec(`DELETE FROM entries WHERE key = ?`, []byte(key))
	}
	const upsert = `INSERT INTO entries (key, expires, value) VALUES (?, nullif(?, 0), ?)
		ON CONFLICT (key) DO UPDATE SET expires = excluded.expires, value = excluded.value`
	return w.exec(upsert, []byte(key), nanos(e.expires), e.value)
}
