package history

import (
	"context"
	"strings"
)

// AppendSQL adds the rows that [Encode] gave as its one argument. It is all
// that a ledger's transaction does for the history.
const AppendSQL = `INSERT INTO history_inbox (data) VALUES ($1)`

// A Dialect is a kind of database.
type Dialect int

// The dialects.
const (
	SQLite Dialect = iota
	PostgreSQL
)

// A Database is what a store lends to its history.
type Database interface {
	// Read runs work on one snapshot, and holds up no writer.
	Read(ctx context.Context, work func(Conn) error) error
	// Write runs work in a transaction (in PostgreSQL, READ COMMITTED), which it undoes on an error.
	Write(ctx context.Context, work func(Conn) error) error
}

// A Conn runs statements in one transaction. Their parameters are $1, $2 and so on,
// and first appear in that order. Arguments and columns are int64, string or []byte.
type Conn interface {
	Exec(query string, args ...any) error
	// Query calls each for every row. No other statement runs meanwhile.
	Query(query string, args []any, each func(Scan) error) error
}

// A Scan copies a row's columns to *int64 and *[]byte targets.
type Scan func(targets ...any) error

const schema = `
CREATE TABLE IF NOT EXISTS history_state (
	id INTEGER PRIMARY KEY, format BIGINT NOT NULL, size BIGINT NOT NULL, short_since BIGINT NOT NULL);
INSERT INTO history_state VALUES (1, 1, 0, 0) ON CONFLICT DO NOTHING;
CREATE TABLE IF NOT EXISTS history_inbox (id {serial} PRIMARY KEY, data {bytes} NOT NULL);
CREATE TABLE IF NOT EXISTS history_blocks (
	newest {integer} PRIMARY KEY, oldest BIGINT NOT NULL, batched BIGINT NOT NULL, size BIGINT NOT NULL, data {bytes} NOT NULL);
CREATE INDEX IF NOT EXISTS history_blocks_batched ON history_blocks (batched, newest);
CREATE TABLE IF NOT EXISTS history_terms (term BIGINT NOT NULL, block BIGINT NOT NULL, PRIMARY KEY (term, block)) {clustered};
CREATE TABLE IF NOT EXISTS history_counts (
	step BIGINT NOT NULL, start BIGINT NOT NULL, part BIGINT NOT NULL, data {bytes} NOT NULL, PRIMARY KEY (step, start, part));
CREATE TABLE IF NOT EXISTS history_writers (id BIGINT PRIMARY KEY, batch BIGINT NOT NULL, seen BIGINT NOT NULL)`

// Schema returns the statements that create the history's tables, unless they exist.
func (d Dialect) Schema() []string {
	types := strings.NewReplacer("{serial}", "INTEGER", "{integer}", "INTEGER", "{bytes}", "BLOB", "{clustered}", "WITHOUT ROWID")
	if d == PostgreSQL {
		types = strings.NewReplacer("{serial}", "BIGSERIAL", "{integer}", "BIGINT", "{bytes}", "BYTEA", "{clustered}", "")
	}
	return strings.Split(types.Replace(schema), ";")
}

// numbers is a query for the numbers in its first argument, a JSON array, as the column n.
func (d Dialect) numbers() string {
	if d == PostgreSQL {
		return `SELECT value::bigint AS n FROM json_array_elements_text($1::text::json)`
	}
	return `SELECT value AS n FROM json_each($1)`
}

// isAmong is the condition that an indexed column is one of [Dialect.numbers].
func (d Dialect) isAmong(column string) string {
	if d == PostgreSQL { // with IN, it might read the whole table
		return column + ` = ANY (ARRAY(` + d.numbers() + `))`
	}
	return column + ` IN (` + d.numbers() + `)`
}

// addTerms is the statement that enters [Dialect.numbers] in the index, for the block in its second argument.
func (d Dialect) addTerms() string {
	insert := `INSERT OR FAIL` // with a plain one, SQLite first copies each page, to be able to undo the statement alone
	if d == PostgreSQL {
		insert = `INSERT`
	}
	return `WITH terms AS (` + d.numbers() + `) ` + insert + ` INTO history_terms SELECT n, $2 FROM terms`
}
