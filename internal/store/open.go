package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"
)

// format is the version of all that is stored, the ledger's records included. A file has its own: see fileFormat.
const format = "1"

// transactionTimeout bounds a transaction, its wait for others included.
const transactionTimeout = 5 * time.Second

var (
	errClosed = errors.New("the store is closed")
	errSlow   = fmt.Errorf("the store did not finish a transaction within %v", transactionTimeout)
)

// An unfitError is a fault of the store that waiting does not cure.
type unfitError string

func (u unfitError) Error() string { return string(u) }

const errForeign = unfitError("it is not a toolgate store, and is left as it is: name another")

// Open returns the store in a file, whose clock is now, or the PostgreSQL or
// Valkey at a URL, which has its own. It fails only for what cannot
// heal: a store that is down, full or locked opens once it can.
func Open(ctx context.Context, address string, now func() time.Time) (Store, error) {
	return openOrWarn(ctx, address, now, "the store is unavailable, and calls that keep state are blocked until it is back")
}

// OpenForHistory is [Open] for a store that holds only the history of another.
func OpenForHistory(ctx context.Context, address string, now func() time.Time) (Store, error) {
	return openOrWarn(ctx, address, now, "--history is unavailable; calls go on, and their rows wait in memory until it is back")
}

// IsValkey reports whether [Open] takes an address for a Valkey's, which holds no history.
func IsValkey(address string) bool { return isURL(address) && !IsPostgres(address) }

func openOrWarn(ctx context.Context, address string, now func() time.Time, warning string) (Store, error) {
	var s Store
	var err error
	switch {
	case IsPostgres(address):
		s, err = openPostgres(address)
	case isURL(address):
		s, err = openValkey(address)
	default:
		s, err = openFile(address, now)
	}
	if err != nil {
		return nil, err
	}
	if _, isFile := s.(*file); isFile {
		ctx = context.WithoutCancel(ctx) // a migration may have used it up
	}
	err = s.View(ctx, func(tx Tx) error {
		tx.StoreID()
		return nil
	})
	if _, lasting := errors.AsType[unfitError](err); lasting {
		s.Close()
		return nil, err
	}
	if err != nil {
		slog.Warn(warning, "error", err)
	}
	return s, nil
}

func isURL(address string) bool { return strings.Contains(address, ":/") }

// A header marks a store as toolgate's, and gives its format and its id.
func newHeader() string { return headerOf(rand.Text()) }

func headerOf(id string) string { return "toolgate " + format + " " + id }

func storeID(header string) (string, error) {
	fields := strings.Fields(header)
	switch {
	case len(fields) < 2 || fields[0] != "toolgate":
		return "", errForeign
	case fields[1] == copying:
		return "", errCopying
	case fields[1] != format:
		return "", unfitError(fmt.Sprintf(
			"it has format %.20q and this toolgate knows only format %s, so it is left as it is: run the toolgate that wrote it",
			fields[1], format))
	case len(fields) != 3:
		return "", errForeign
	}
	return fields[2], nil
}
