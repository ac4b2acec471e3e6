package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	errDropped    = lostError("its table has been dropped, emptied or replaced: " + startAnew)
	errEmptyTable = unfitError("its table toolgate_entries has no header, and is left as it is: " +
		"restore it, or drop the table to start a new store")
)

// A postgres store is the table toolgate_entries, beside the history's.
type postgres struct {
	*optimistic
	pool  *pgxpool.Pool
	place string // for messages, and so without the password

	// The history has connections of its own, so that no call waits for its queries.
	historyPool *pgxpool.Pool

	closed     context.Context
	stop       context.CancelFunc
	background sync.WaitGroup
}

func openPostgres(address string) (Store, error) {
	p, err := newPostgres(address)
	if err != nil {
		return nil, err
	}
	p.background.Go(p.sweep)
	return p, nil
}

// newPostgres does not connect yet.
func newPostgres(address string) (*postgres, error) {
	config, err := parsePostgres(address)
	if err != nil {
		return nil, err
	}
	server := config.ConnConfig
	p := &postgres{optimistic: newOptimistic(), place: net.JoinHostPort(server.Host, strconv.Itoa(int(server.Port)))}
	historyConfig := config.Copy()
	historyConfig.MaxConns = historyConnections
	historyConfig.MinConns = 0
	config.AfterConnect = preferIndexes
	p.pool, err = pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, err
	}
	p.historyPool, err = pgxpool.NewWithConfig(context.Background(), historyConfig)
	if err != nil {
		p.pool.Close()
		return nil, err
	}
	p.closed, p.stop = context.WithCancel(context.Background())
	return p, nil
}

func (p *postgres) Update(ctx context.Context, scope string, change func(Tx) error) error {
	return p.retry(ctx, scope, func(ctx context.Context) (bool, error) {
		s := p.session(ctx)
		writes, rows, outcome := runRecording(s, change)
		// An error of change's own is an outcome too, and may rest on reads of different moments.
		held, err := s.commit(writes, rows)
		if !held || err != nil {
			return false, err
		}
		return true, outcome
	})
}

func (p *postgres) View(ctx context.Context, read func(Tx) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, transactionTimeout, errSlow)
	defer cancel()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	_, err := run(p.session(ctx), readOnly(read))
	return err
}

func (p *postgres) Close() error {
	p.stop()
	p.background.Wait()
	p.pool.Close()
	p.historyPool.Close()
	return nil
}

func (p *postgres) identify(header string) (string, error) {
	if header == "" && p.id.Load() == nil {
		return "", errEmptyTable
	}
	return p.optimistic.identify(header, errDropped)
}

// create makes the tables, unless another replica is quicker.
func (p *postgres) create(ctx context.Context) error {
	err := pgx.BeginFunc(ctx, p.pool, func(tx pgx.Tx) error { return createSchema(ctx, tx, newHeader()) })
	if errors.Is(err, errExists) {
		return nil
	}
	if err == nil {
		slog.Info("created a new store", "postgres", p.place, "database", p.pool.Config().ConnConfig.Database)
	}
	return err
}

// isDisconnected says whether a connection that had been made has ended.
func isDisconnected(err error) bool {
	if _, neverMade := errors.AsType[*pgconn.ConnectError](err); neverMade {
		return false
	}
	if sent, ok := errors.AsType[*pgconn.PgError](err); ok {
		return cmp.Or(sent.SeverityUnlocalized, sent.Severity) == "FATAL" // PgBouncer sends only the second
	}
	_, isNetwork := errors.AsType[net.Error](err)
	return isNetwork || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}

// explain says what an error means for the store.
func (p *postgres) explain(ctx context.Context, err error) error {
	state := sqlState(err)
	switch {
	case err == nil:
		return nil
	case p.closed.Err() != nil:
		return errClosed
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case state == undefinedTable && p.id.Load() != nil:
		err = fmt.Errorf("%w (%w)", errDropped, err)
	case state == undefinedColumn, state == undefinedFunction:
		err = fmt.Errorf("%w (%w)", errForeign, err)
	}
	return fmt.Errorf("the store at %s: %w", p.place, err)
}

// sweepSQL waits for no writer, and leaves a store that is not this one as it is.
const sweepSQL = `DELETE FROM toolgate_entries WHERE ctid = ANY (ARRAY(
	SELECT ctid FROM toolgate_entries WHERE expires <= statement_timestamp() ORDER BY expires LIMIT $2 FOR UPDATE SKIP LOCKED))
	AND (SELECT value FROM toolgate_entries, (VALUES (''::bytea)) AS header (wanted) WHERE ` + isWanted + `) = $1`

func (p *postgres) sweep() {
	for pause := sweepEvery; ; {
		select {
		case <-p.closed.Done():
			return
		case <-time.After(pause):
		}
		pause = sweepEvery
		if p.sweepOnce() == sweepStep {
			pause = time.Millisecond
		}
	}
}

// sweepOnce returns how many entries it removed. A failure is for the next call to report.
func (p *postgres) sweepOnce() int64 {
	id := p.id.Load()
	if id == nil {
		return 0
	}
	ctx, cancel := context.WithTimeout(p.closed, transactionTimeout)
	defer cancel()
	tag, _ := p.pool.Exec(ctx, sweepSQL, []byte(headerOf(*id)), sweepStep)
	return tag.RowsAffected()
}
