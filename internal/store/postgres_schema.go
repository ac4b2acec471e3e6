package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"toolgate.example/toolgate/internal/history"
)

// headerRow is the key of the header, which no entry can have. The header lies
// among the entries so that whatever empties them is noticed.
const headerRow = ""

// Keys are bytea, which sorts by bytes in every locale. An index takes no whole
// key of 16 kB, so it holds a key's start, for the order, and its hash.
const postgresSchema = `
CREATE TABLE toolgate_entries (key bytea NOT NULL, value bytea NOT NULL, expires timestamptz);
CREATE UNIQUE INDEX toolgate_entries_key ON toolgate_entries (substr(key, 1, 1024), sha256(key));
CREATE INDEX toolgate_entries_expires ON toolgate_entries (expires) WHERE expires IS NOT NULL;
-- Without a primary key, a database that publishes all its tables would refuse updates.
ALTER TABLE toolgate_entries REPLICA IDENTITY FULL;
CREATE OR REPLACE FUNCTION toolgate_require(unchanged boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF unchanged IS NOT TRUE THEN
    RAISE serialization_failure USING MESSAGE = 'another toolgate wrote first, so this transaction runs again';
  END IF;
END $$`

// Parts of queries. isWanted finds the row of the key named wanted through the index.
const (
	isLive   = `(expires IS NULL OR expires > statement_timestamp())`
	isWanted = `substr(key, 1, 1024) = substr(wanted, 1, 1024) AND key = wanted`
	inRange  = `substr(key, 1, 1024) BETWEEN substr($1::bytea, 1, 1024) AND substr($2::bytea, 1, 1024) AND key >= $1 AND key < $2`
)

const (
	lockSchemaSQL = `SELECT pg_advisory_xact_lock(hashtextextended('toolgate ' || current_schema(), 0))`
	hasSchemaSQL  = `SELECT EXISTS (SELECT FROM pg_tables WHERE tablename = 'toolgate_entries' AND schemaname = ANY (current_schemas(false)))`
	putSQL        = `INSERT INTO toolgate_entries (key, value, expires) SELECT * FROM unnest($1::bytea[], $2::bytea[], $3::timestamptz[])
		ON CONFLICT (substr(key, 1, 1024), sha256(key)) DO UPDATE SET value = excluded.value, expires = excluded.expires`
)

// createSchema makes a store with a header, which appears when tx commits.
func createSchema(ctx context.Context, tx pgx.Tx, header string) error {
	if err := checkPostgresSettings(ctx, tx); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, lockSchemaSQL); err != nil {
		return err
	}
	var exists bool
	if err := tx.QueryRow(ctx, hasSchemaSQL).Scan(&exists); err != nil {
		return err
	}
	if exists {
		return errExists
	}
	_, err := tx.Exec(ctx, postgresSchema)
	if state := sqlState(err); state == insufficientPrivilege || state == invalidSchemaName {
		return fmt.Errorf("its user may not create tables; run CREATE SCHEMA AUTHORIZATION with the user's name: %w", err)
	}
	if err != nil {
		return err
	}
	for _, statement := range history.PostgreSQL.Schema() {
		if _, err := tx.Exec(ctx, statement); err != nil {
			return err
		}
	}
	var rows postgresRows
	rows.add(headerRow, entry{value: []byte(header)})
	_, err = tx.Exec(ctx, putSQL, rows.keys, rows.values, rows.expiries)
	return err
}

// postgresRows are the arguments of putSQL.
type postgresRows struct {
	keys, values [][]byte
	expiries     []*time.Time
}

func (r *postgresRows) add(key string, e entry) {
	r.keys = append(r.keys, []byte(key))
	r.values = append(r.values, e.value)
	r.expiries = append(r.expiries, e.nullableExpiry())
}

func (e entry) nullableExpiry() *time.Time {
	if e.expires.IsZero() {
		return nil
	}
	return &e.expires
}
