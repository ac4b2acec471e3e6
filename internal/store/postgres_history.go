package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"toolgate.example/toolgate/internal/history"
)

const historyConnections = 4

var oneSnapshot = pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}

func (p *postgres) History() history.Log { return history.SQL(postgresHistory{p}, history.PostgreSQL) }

// postgresHistory is the [history.Database] of a store.
type postgresHistory struct{ store *postgres }

func (h postgresHistory) Read(ctx context.Context, work func(history.Conn) error) error {
	return h.transact(ctx, oneSnapshot, work)
}

func (h postgresHistory) Write(ctx context.Context, work func(history.Conn) error) error {
	return h.transact(ctx, pgx.TxOptions{}, work)
}

func (h postgresHistory) transact(ctx context.Context, options pgx.TxOptions, work func(history.Conn) error) error {
	// This creates the tables of a new store, and refuses a store that is not this one.
	if err := h.store.View(ctx, readID); err != nil {
		return err
	}
	return pgx.BeginTxFunc(ctx, h.store.historyPool, options, func(tx pgx.Tx) error { return work(postgresConn{ctx, tx}) })
}

func readID(tx Tx) error {
	tx.StoreID()
	return nil
}

// A postgresConn is a [history.Conn].
type postgresConn struct {
	ctx context.Context
	tx  pgx.Tx
}

func (c postgresConn) Exec(query string, args ...any) error {
	_, err := c.tx.Exec(c.ctx, query, args...)
	return err
}

func (c postgresConn) Query(query string, args []any, each func(history.Scan) error) error {
	rows, err := c.tx.Query(c.ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := each(rows.Scan); err != nil {
			return err
		}
	}
	return rows.Err()
}
