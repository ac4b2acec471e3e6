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

// adopt gives the file another store's id. Other processes then find it replaced.
func (f *file) adopt(ctx context.Context, id string) error {
	return f.submit(ctx, &job{alone: func(db *sqliteFile) error {
		err := db.update(ctx, func(w *sqliteWriter) (bool, error) {
			return true, w.exec(`UPDATE toolgate SET id = ?`, id)
		})
		if err != nil {
			return err
		}
		return db.guard.adopt(id, func() error {
			// The guard looks for the id in the main file.
			return poll(ctx, func() (bool, error) {
				var busy, pages, copied int
				err := db.writer.scan(`PRAGMA wal_checkpoint(TRUNCATE)`, nil, &busy, &pages, &copied)
				return busy == 0, err
			})
		})
	}})
}

// adopt holds back all checks while write changes the id.
func (g *guard) adopt(id string, write func() error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.id = id
	return write()
}
