package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// postgresConnections is the size of the pool, unless the URL sets pool_max_conns.
	postgresConnections = 12
	connectTimeout      = 4 * time.Second
)

// PostgreSQL's codes of errors.
const (
	serializationFailure  = "40001"
	undefinedTable        = "42P01"
	undefinedColumn       = "42703"
	undefinedFunction     = "42883"
	insufficientPrivilege = "42501"
	invalidSchemaName     = "3F000"
)

var errPostgresURL = errors.New("the store's URL is not valid: write postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
	"with the password percent-encoded, and any options such as ?sslmode=verify-full")

// IsPostgres reports whether [Open] takes an address for a PostgreSQL's.
func IsPostgres(address string) bool {
	return strings.HasPrefix(address, "postgres:/") || strings.HasPrefix(address, "postgresql:/")
}

func parsePostgres(address string) (*pgxpool.Config, error) {
	if spillsPassword(address) {
		return nil, errPostgresURL
	}
	config, err := pgxpool.ParseConfig(address)
	if unreadable, isFile := errors.AsType[*fs.PathError](err); isFile {
		return nil, fmt.Errorf("a file that the store's URL names cannot be read: %w", unreadable)
	}
	if err != nil {
		return nil, errPostgresURL // the parser's error may quote the password
	}
	if !strings.Contains(address, "pool_max_conns=") {
		config.MaxConns = postgresConnections
	}
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = connectTimeout
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "toolgate"
	}
	// A standby's reads are stale. Of several hosts in a URL, this finds the primary.
	conn.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsPrimary
	conn.AfterConnect = prepareSession
	return config, nil
}

// spillsPassword says whether a part of the password may be read as a host, a
// database or an option, which messages name.
func spillsPassword(address string) bool {
	_, rest, isURL := strings.Cut(address, "://")
	if !isURL || strings.Contains(rest, "#") || strings.Count(rest, "@") > 1 {
		return true
	}
	credentials, _, hasCredentials := strings.Cut(rest, "@")
	return hasCredentials && strings.ContainsAny(credentials, "/?")
}

// sessionSQL overrides what the server, the database or the user may have set.
// Any synchronous_commit but off waits for the disk, and is the operator's choice.
// The timeout frees the history's locks from a replica that has frozen.
const sessionSQL = `
SELECT set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false);
SET default_transaction_isolation = 'read committed';
SET idle_in_transaction_session_timeout = '1min';
SET jit = off`

func prepareSession(ctx context.Context, conn *pgconn.PgConn) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	return conn.Exec(ctx, sessionSQL).Close()
}

// preferIndexes keeps a plan that was made for a new, small table from reading all of it once it has grown.
func preferIndexes(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	_, err := conn.Exec(ctx, `SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off`)
	return err
}

// settingsSQL is a part of each first read, since a reload can change fsync,
// and a pooler can hand the session's settings to another client.
const settingsSQL = `current_setting('fsync'), current_setting('synchronous_commit'), current_setting('transaction_isolation')`

type postgresSettings struct{ fsync, synchronousCommit, isolation string }

func (s postgresSettings) check() error {
	if s.synchronousCommit == "off" || s.isolation != "read committed" {
		return unfitError("its connections lose their settings: connect directly, or through a pooler in session mode")
	}
	return setting{"fsync", "on", canForget}.check(s.fsync)
}

func checkPostgresSettings(ctx context.Context, tx pgx.Tx) error {
	var s postgresSettings
	if err := tx.QueryRow(ctx, "SELECT "+settingsSQL).Scan(&s.fsync, &s.synchronousCommit, &s.isolation); err != nil {
		return err
	}
	return s.check()
}

// sqlState is the code of an error that the server sent, and otherwise "".
func sqlState(err error) string {
	if sent, ok := errors.AsType[*pgconn.PgError](err); ok {
		return sent.Code
	}
	return ""
}
