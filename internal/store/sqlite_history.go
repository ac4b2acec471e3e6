package store

import (
	"context"
	"database/sql"

	"toolgate.example/toolgate/internal/history"
)

func (f *file) History() history.Log { return history.SQL(fileHistory{f}, history.SQLite) }

// fileHistory lends a file to its history.
type fileHistory struct{ file *file }

func (h fileHistory) Read(ctx context.Context, work func(history.Conn) error) error {
	db, err := h.file.forReading(ctx)
	if err != nil {
		return err
	}
	tx, err := db.readers.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return h.file.explain(err)
	}
	defer tx.Rollback() //nolint:errcheck // it wrote nothing
	return work(snapshot{ctx, tx})
}

func (h fileHistory) Write(ctx context.Context, work func(history.Conn) error) error {
	return h.file.submit(ctx, &job{alone: func(db *sqliteFile) error {
		return h.file.update(db, func(w *sqliteWriter) (bool, error) { return true, work(writerConn{w}) })
	}})
}

func (w *sqliteWriter) record(rows []history.Row) error {
	if len(rows) == 0 {
		return nil
	}
	return w.exec(history.AppendSQL, history.Encode(rows))
}

type writerConn struct{ writer *sqliteWriter }

func (c writerConn) Exec(query string, args ...any) error { return c.writer.exec(query, args...) }

func (c writerConn) Query(query string, args []any, each func(history.Scan) error) error {
	rows, err := c.writer.query(query, args...)
	if err != nil {
		return err
	}
	return eachRow(rows, each)
}

type snapshot struct {
	ctx context.Context
	tx  *sql.Tx
}

func (s snapshot) Exec(query string, args ...any) error {
	_, err := s.tx.ExecContext(s.ctx, query, args...)
	return err
}

func (s snapshot) Query(query string, args []any, each func(history.Scan) error) error {
	rows, err := s.tx.QueryContext(s.ctx, query, args...)
	if err != nil {
		return err
	}
	return eachRow(rows, each)
}

func eachRow(rows *sql.Rows, each func(history.Scan) error) error {
	defer rows.Close()
	for rows.Next() {
		if err := each(rows.Scan); err != nil {
			return err
		}
	}
	return rows.Err()
}
