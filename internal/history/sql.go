package history

import (
	"context"
	"errors"

	"github.com/klauspost/compress/s2"
)

// SQL returns the history in a database that has the [Dialect.Schema].
//
// New rows are appended to an inbox, which costs a transaction next to nothing.
// Maintain later seals them into compressed blocks, indexes each block by its
// terms and adds it to the counts. A query reads the inbox and the blocks that
// the index names, so it sees a row as soon as that is committed.
func SQL(db Database, dialect Dialect) Log { return &sqlLog{db: db, dialect: dialect} }

type sqlLog struct {
	db      Database
	dialect Dialect
}

// A session is one transaction on the tables.
type session struct {
	Conn
	dialect Dialect

	size       int64 // of the blocks and their index
	shortSince int64 // from when the counts by shortStep are whole
}

func (l *sqlLog) read(ctx context.Context, work func(*session) error) error {
	return l.db.Read(ctx, func(conn Conn) error {
		s, err := l.begin(conn, "")
		if err != nil {
			return err
		}
		return work(s)
	})
}

// write takes turns with that of other processes. Appends do not wait for it in PostgreSQL.
func (l *sqlLog) write(ctx context.Context, work func(*session) error) error {
	lock := ""
	if l.dialect == PostgreSQL {
		lock = " FOR UPDATE"
	}
	return l.db.Write(ctx, func(conn Conn) error {
		s, err := l.begin(conn, lock)
		if err != nil {
			return err
		}
		if err := work(s); err != nil {
			return err
		}
		return s.Exec(`UPDATE history_state SET size = $1, short_since = $2`, s.size, s.shortSince)
	})
}

func (l *sqlLog) begin(conn Conn, lock string) (*session, error) {
	s := &session{Conn: conn, dialect: l.dialect}
	var version int64
	err := s.Query(`SELECT format, size, short_since FROM history_state`+lock, nil, func(scan Scan) error {
		return scan(&version, &s.size, &s.shortSince)
	})
	if err == nil && version != format {
		err = ErrNewer
	}
	return s, err
}

func (l *sqlLog) Append(ctx context.Context, rows []Row) error {
	if len(rows) == 0 {
		return nil
	}
	data := Encode(rows)
	return l.db.Write(ctx, func(conn Conn) error { return conn.Exec(AppendSQL, data) })
}

// column returns the numbers that a query selects.
func (s *session) column(query string, args ...any) ([]int64, error) {
	var numbers []int64
	err := s.Query(query, args, func(scan Scan) error {
		var n int64
		err := scan(&n)
		numbers = append(numbers, n)
		return err
	})
	return numbers, err
}

// serialBits is the part of a row's serial that counts within one append.
const serialBits = 20

// errEnough ends a query early.
var errEnough = errors.New("enough rows were read")

// inbox calls each for the appends, oldest first, until that returns false.
func (s *session) inbox(each func(id int64, rows []Row) bool) error {
	const step = 512
	for after, count := int64(0), step; count == step; {
		count = 0
		err := s.Query(`SELECT id, data FROM history_inbox WHERE id > $1 ORDER BY id LIMIT $2`, []any{after, int64(step)}, func(scan Scan) error {
			var data []byte
			if err := scan(&after, &data); err != nil {
				return err
			}
			count++
			rows, err := decodeRows(data)
			for i := range rows {
				rows[i].serial = after<<serialBits + int64(i)
			}
			if err == nil && !each(after, rows) {
				return errEnough
			}
			return err
		})
		if errors.Is(err, errEnough) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unsealed calls each for the rows of every append in the inbox.
func (s *session) unsealed(each func([]Row)) error {
	return s.inbox(func(_ int64, rows []Row) bool {
		each(rows)
		return true
	})
}

// block returns the rows of the block with that key, which is no earlier than its newest row's time.
func (s *session) block(key int64) ([]Row, error) {
	var rows []Row
	err := s.Query(`SELECT data FROM history_blocks WHERE newest = $1`, []any{key}, func(scan Scan) error {
		var packed []byte
		if err := scan(&packed); err != nil {
			return err
		}
		data, err := s2.Decode(nil, packed)
		if err != nil {
			return errDamaged
		}
		rows, err = decodeRows(data)
		return err
	})
	return rows, err
}
