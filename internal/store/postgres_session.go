package store

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// One statement reads one moment.
	readSQL = `SELECT statement_timestamp(), ` + settingsSQL + `, ARRAY(
		SELECT (SELECT value FROM toolgate_entries WHERE ` + isWanted + ` AND ` + isLive + `)
		FROM unnest($1::bytea[]) WITH ORDINALITY AS keys (wanted, place) ORDER BY place)`
	listSQL = `SELECT key, value FROM toolgate_entries WHERE ` + inRange + ` AND ` + isLive + `
		ORDER BY substr(key, 1, 1024), key LIMIT $3`
	countSQL = `SELECT count(*) FROM (SELECT FROM toolgate_entries WHERE ` + inRange + ` LIMIT $3) AS found`
)

// A postgresSession is one run of a transaction. It holds no connection between
// its round trips, and after its first failure it sends nothing more.
type postgresSession struct {
	ctx     context.Context
	store   *postgres
	now     time.Time
	id      string
	reads   map[string][]byte // nil if absent
	trips   int
	failure error
}

func (p *postgres) session(ctx context.Context) *postgresSession {
	return &postgresSession{ctx: ctx, store: p, reads: map[string][]byte{}}
}

// query makes a round trip that writes nothing, and so can be repeated.
func (s *postgresSession) query(ask func() error) {
	if s.failure != nil {
		return
	}
	s.trips++
	err := ask()
	if isDisconnected(err) && s.ctx.Err() == nil {
		// The server may have restarted, and ended the other connections too.
		s.store.pool.Reset()
		s.store.historyPool.Reset()
		err = ask()
	}
	if sqlState(err) == undefinedTable && s.store.id.Load() == nil {
		err = s.store.create(s.ctx)
		if err == nil {
			err = ask()
		}
	}
	s.failure = s.store.explain(s.ctx, err)
}

// read gets keys in one round trip. The first also gets the clock and the header.
func (s *postgresSession) read(keys ...string) {
	isFirst := s.id == ""
	if isFirst {
		keys = append(keys, headerRow)
	}
	wanted := make([][]byte, len(keys))
	for i, key := range keys {
		wanted[i] = []byte(key)
	}
	s.query(func() error {
		var now time.Time
		var settings postgresSettings
		var values [][]byte
		row := s.store.pool.QueryRow(s.ctx, readSQL, wanted)
		err := row.Scan(&now, &settings.fsync, &settings.synchronousCommit, &settings.isolation, &values)
		if err != nil {
			return err
		}
		for i, key := range keys {
			s.reads[key] = values[i]
		}
		if isFirst {
			s.now = now
			s.id, err = s.store.identify(string(s.reads[headerRow]))
		}
		return errors.Join(err, settings.check())
	})
}

func (s *postgresSession) begin() {
	if s.id == "" {
		s.read()
	}
}

func (s *postgresSession) prefetch(keys []string) {
	var unknown []string
	for _, key := range keys {
		if _, known := s.reads[key]; !known {
			unknown = append(unknown, key)
		}
	}
	if len(unknown) > 0 {
		s.read(unknown...)
	}
}

func (s *postgresSession) head() (time.Time, string, error) {
	s.begin()
	return s.now, s.id, s.failure
}

func (s *postgresSession) get(key string) ([]byte, error) {
	s.prefetch([]string{key})
	if s.failure != nil || key == headerRow {
		return nil, s.failure
	}
	return bytes.Clone(s.reads[key]), nil
}

func (s *postgresSession) list(from, to string, limit int) ([]Item, error) {
	s.begin()
	var items []Item
	s.query(func() error {
		rows, err := s.store.pool.Query(s.ctx, listSQL, []byte(from), []byte(to), limit)
		if err != nil {
			return err
		}
		items, err = pgx.CollectRows(rows, scanItem)
		return err
	})
	return items, s.failure
}

func scanItem(row pgx.CollectableRow) (Item, error) {
	var key, value []byte
	err := row.Scan(&key, &value)
	return Item{string(key), value}, err
}

func (s *postgresSession) count(from, to string, limit int) (int, error) {
	s.begin()
	var n int
	s.query(func() error {
		return s.store.pool.QueryRow(s.ctx, countSQL, []byte(from), []byte(to), limit).Scan(&n)
	})
	return n, s.failure
}
