package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"toolgate.example/toolgate/internal/history"
)

func postgresOriginal(ctx context.Context, address string) (*original, error) {
	p, err := newPostgres(address)
	if err != nil {
		return nil, err
	}
	var exists bool
	err = p.pool.QueryRow(ctx, hasSchemaSQL).Scan(&exists)
	if err == nil && !exists {
		err = errMissing
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return originalOf(ctx, p, func(visit func(string, entry) error) error { return p.each(ctx, visit) })
}

// each visits every entry that the table holds at one moment.
func (p *postgres) each(ctx context.Context, visit func(key string, e entry) error) error {
	rows, err := p.historyPool.Query(ctx, `SELECT key, value, expires FROM toolgate_entries WHERE key <> '' AND `+isLive)
	if err != nil {
		return err
	}
	var key, value []byte
	var expires *time.Time
	_, err = pgx.ForEachRow(rows, []any{&key, &value, &expires}, func() error {
		e := entry{value: value}
		if expires != nil {
			e.expires = *expires
		}
		return visit(string(key), e)
	})
	return err
}

// copyToPostgres is one transaction, which also creates the tables.
func copyToPostgres(ctx context.Context, o *original, address string) error {
	p, err := newPostgres(address)
	if err != nil {
		return err
	}
	defer p.Close()
	return pgx.BeginFunc(ctx, p.historyPool, func(tx pgx.Tx) error {
		if err := createSchema(ctx, tx, headerOf(o.id)); err != nil {
			return err
		}
		log := history.SQL(openTransaction{tx}, history.PostgreSQL)
		if err := requireNoRows(ctx, log); err != nil {
			return err
		}
		err := o.eachBatch(func(entries map[string]entry) error {
			var batch pgx.Batch
			queueWrites(&batch, entries)
			return tx.SendBatch(ctx, &batch).Close()
		})
		if err != nil {
			return err
		}
		return o.copyHistory(ctx, log)
	})
}

// requireNoRows finds the history of a store whose entries were dropped.
func requireNoRows(ctx context.Context, log history.Log) error {
	page, err := log.Page(ctx, history.Filter{Limit: 1})
	if len(page.Rows) > 0 {
		return errors.New("it holds a history already, and is left as it is: name an empty place")
	}
	return err
}

// An openTransaction is a [history.Database] that commits nothing by itself.
type openTransaction struct{ tx pgx.Tx }

func (o openTransaction) Read(ctx context.Context, work func(history.Conn) error) error {
	return work(postgresConn{ctx, o.tx})
}

func (o openTransaction) Write(ctx context.Context, work func(history.Conn) error) error {
	return work(postgresConn{ctx, o.tx})
}
