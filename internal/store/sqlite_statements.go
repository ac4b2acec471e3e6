package store

import (
	"context"
	"database/sql"
	"sync"
)

// statements prepares each text of SQL once.
type statements struct {
	prepare  func(context.Context, string) (*sql.Stmt, error)
	prepared sync.Map // of *sql.Stmt, by text
}

func (s *statements) statement(query string) (*sql.Stmt, error) {
	known, isKnown := s.prepared.Load(query)
	if !isKnown {
		fresh, err := s.prepare(context.Background(), query)
		if err != nil {
			return nil, err
		}
		known, isKnown = s.prepared.LoadOrStore(query, fresh)
		if isKnown {
			_ = fresh.Close()
		}
	}
	statement, _ := known.(*sql.Stmt)
	return statement, nil
}

func (s *statements) query(query string, args ...any) (*sql.Rows, error) {
	statement, err := s.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(context.Background(), args...)
}

// scan reads the one row of a query.
func (s *statements) scan(query string, args []any, targets ...any) error {
	statement, err := s.statement(query)
	if err != nil {
		return err
	}
	return statement.QueryRowContext(context.Background(), args...).Scan(targets...)
}

// A sqliteWriter is the one connection that writes. Its statements have no
// context: to interrupt one would undo the transactions that share its commit.
type sqliteWriter struct {
	statements

	conn *sql.Conn

	recent      map[string]entry
	dataVersion int64 // at which recent is true
}

func newWriter(db *sql.DB) (*sqliteWriter, error) {
	conn, err := db.Conn(context.Background())
	if err != nil {
		return nil, err
	}
	return &sqliteWriter{statements: statements{prepare: conn.PrepareContext}, conn: conn, recent: map[string]entry{}}, nil
}

func (w *sqliteWriter) exec(query string, args ...any) error {
	statement, err := w.statement(query)
	if err != nil {
		return err
	}
	_, err = statement.ExecContext(context.Background(), args...)
	return err
}

func (w *sqliteWriter) close() {
	for _, known := range w.prepared.Range {
		statement, _ := known.(*sql.Stmt)
		_ = statement.Close()
	}
	_ = w.conn.Close()
}
