package store

import (
	"context"
	"database/sql"
	"time"

	"toolgate.example/toolgate/internal/history"
)

// each visits every entry that the file holds at one moment.
func (f *file) each(ctx context.Context, visit func(key string, e entry) error) error {
	return fileHistory{f}.Read(ctx, func(conn history.Conn) error {
		return conn.Query(`SELECT key, expires, value FROM entries`, nil, func(scan history.Scan) error {
			var key string
			var expires sql.NullInt64
			var e entry
			if err := scan(&key, &expires, &e.value); err != nil {
				return err
			}
			if expires.Valid {
				e.expires = time.Unix(0, expires.Int64)
			}
			return visit(key, e)
		})
	})
}
