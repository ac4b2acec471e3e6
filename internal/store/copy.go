package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"toolgate.example/toolgate/internal/history"
)

// A batch of a copy ends at either limit, which bounds the copy's memory.
const (
	copyBatchEntries = 500
	copyBatchBytes   = 4 << 20
)

var (
	errMissing = errors.New("there is no store there")
	errExists  = errors.New("it holds a store already, and is left as it is: name an empty place")
)

// Copied says what [Copy] wrote.
type Copied struct {
	Entries, HistoryRows int
	// IsHistoryLeft means that there is a history, and that the target cannot hold one.
	IsHistoryLeft bool
}

// An original is an open store that is to be copied.
type original struct {
	id      string
	entries entrySource
	history history.Log // nil if it has none
	close   func() error

	copied Copied
}

// Copy makes a new store at to, with the id, the entries and the history of the
// one at from, which nothing may be writing to. If historyFrom is not empty, the
// history is that store's. No toolgate accepts the new store until it is whole.
func Copy(ctx context.Context, from, to, historyFrom string) (Copied, error) {
	o, err := openOriginal(ctx, from)
	if err != nil {
		return Copied{}, fmt.Errorf("cannot read the source: %w", err)
	}
	defer o.close() //nolint:errcheck // it was only read
	if historyFrom != "" {
		apart, err := openOriginal(ctx, historyFrom)
		if err != nil {
			return Copied{}, fmt.Errorf("cannot read the history: %w", err)
		}
		defer apart.close() //nolint:errcheck // it was only read
		if apart.history == nil {
			return Copied{}, errors.New("the store named for the history holds none")
		}
		o.history = apart.history
	}
	switch {
	case IsPostgres(to):
		err = copyToPostgres(ctx, o, to)
	case isURL(to):
		err = copyToValkey(ctx, o, to)
	default:
		err = copyToFile(ctx, o, to)
	}
	if err != nil {
		return Copied{}, fmt.Errorf("cannot copy to the target: %w", err)
	}
	return o.copied, nil
}

// openOriginal creates no store, and migrates none.
func openOriginal(ctx context.Context, address string) (*original, error) {
	switch {
	case IsPostgres(address):
		return postgresOriginal(ctx, address)
	case isURL(address):
		return valkeyOriginal(ctx, address)
	default:
		return fileOriginal(ctx, address)
	}
}

// originalOf takes over an open store.
func originalOf(ctx context.Context, s Store, entries entrySource) (*original, error) {
	o := &original{entries: entries, history: History(s), close: s.Close}
	err := s.View(ctx, func(tx Tx) error {
		o.id = tx.StoreID()
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return o, nil
}

// each is the source's entries, counted.
func (o *original) each(visit func(key string, e entry) error) error {
	var targetErr error
	err := o.entries(func(key string, e entry) error {
		o.copied.Entries++
		targetErr = visit(key, e)
		return targetErr
	})
	if err != nil && targetErr == nil {
		return fmt.Errorf("the source failed: %w", err)
	}
	return err
}

func (o *original) eachBatch(write func(map[string]entry) error) error {
	batch := map[string]entry{}
	size := 0
	err := o.each(func(key string, e entry) error {
		batch[key] = entry{value: bytes.Clone(e.value), expires: e.expires} // a source may reuse its bytes
		size += len(key) + len(e.value)
		if len(batch) < copyBatchEntries && size < copyBatchBytes {
			return nil
		}
		defer clear(batch)
		size = 0
		return write(batch)
	})
	if err != nil || len(batch) == 0 {
		return err
	}
	return write(batch)
}

func (o *original) copyHistory(ctx context.Context, to history.Log) (err error) {
	if o.history != nil {
		o.copied.HistoryRows, err = history.Copy(ctx, o.history, to)
	}
	return err
}

// liveOnly leaves out what has expired by this machine's clock, and stops when ctx ends.
func liveOnly(ctx context.Context, entries entrySource) entrySource {
	now := time.Now()
	return func(visit func(string, entry) error) error {
		return entries(func(key string, e entry) error {
			hasExpired := !e.expires.IsZero() && !now.Before(e.expires)
			if ctx.Err() != nil || hasExpired {
				return context.Cause(ctx)
			}
			return visit(key, e)
		})
	}
}
