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

func (s *statements) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := s.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

// A sqliteWriter is the one connection that writes. Its statements ignore their
// context: to interrupt one would undo the transactions that share its commit.
type sqliteWriter struct {
	statements

	conn *sql.Conn
}

func newWriter(db *sql.DB) (*sqliteWriter, error) {
	conn, err := db.Conn(context.Background())
	if err != nil {
		return nil, err
	}
	return &sqliteWriter{statements: statements{prepare: conn.PrepareContext}, conn: conn}, nil
}

func (w *sqliteWriter) ExecContext(_ context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := w.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(context.Background(), args...)
}

func (w *sqliteWriter) QueryContext(_ context.Context, query string, args ...any) (*sql.Rows, error) {
	return w.statements.QueryContext(context.Background(), query, args...)
}

func (w *sqliteWriter) QueryRowContext(_ context.Context, query string, args ...any) *sql.Row {
	statement, err := w.statement(query)
	if err != nil { // only database/sql can make a Row with an error
		return w.conn.QueryRowContext(context.Background(), query, args...)
	}
	return statement.QueryRowContext(context.Background(), args...)
}

func (w *sqliteWriter) exec(query string, args ...any) error {
	_, err := w.ExecContext(context.Background(), query, args...)
	return err
}

func (w *sqliteWriter) close() {
	for _, known := range w.prepared.Range {
		statement, _ := known.(*sql.Stmt)
		_ = statement.Close()
	}
	_ = w.conn.Close()
}
