package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"
)

// scanStep is how many values a scan holds at once.
const scanStep = 32

// ErrScanForbidden says that Valkey's user may not run SCAN.
var ErrScanForbidden = errors.New("the store's user may not run SCAN; add +scan to its ACL")

// Scan visits every item whose key starts with prefix, Ordered or not, at least
// once. It may miss what is written meanwhile. It is slow, and meant for upgrades.
// The prefix must be free of glob characters.
func Scan(ctx context.Context, s Store, prefix string, visit func(Item)) error {
	if diverted, isDiverted := s.(diverting); isDiverted {
		s = diverted.Store
	}
	if v, isValkey := s.(*valkey); isValkey {
		return v.scan(ctx, prefix, visit)
	}
	if f, isFile := s.(*file); isFile {
		return f.scan(ctx, prefix, visit)
	}
	from := prefix
	for {
		var items []Item
		err := s.Update(ctx, "", func(tx Tx) (err error) {
			own, _ := tx.(*transaction) // run makes every Tx
			items, err = own.source.list(from, prefix+"\xff", scanStep)
			return err
		})
		if err != nil || len(items) == 0 {
			return err
		}
		for _, item := range items {
			visit(item)
		}
		from = items[len(items)-1].Key + "\x00"
	}
}

// scan reads one snapshot, and holds up no writer.
func (f *file) scan(ctx context.Context, prefix string, visit func(Item)) error {
	db, err := f.forReading(ctx)
	if err != nil {
		return err
	}
	return f.attempt(func(*sqliteFile) error {
		const query = `SELECT key, value FROM entries WHERE key >= ? AND key < ? AND (expires IS NULL OR expires > ?)`
		rows, err := db.readers.QueryContext(ctx, query, []byte(prefix), []byte(prefix+"\xff"), nanos(f.now()))
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var item Item
			if err := rows.Scan(&item.Key, &item.Value); err != nil {
				return err
			}
			visit(item)
		}
		return rows.Err()
	})
}

func (v *valkey) scan(ctx context.Context, prefix string, visit func(Item)) error {
	names := v.client.Scan(ctx, 0, entryPrefix+prefix+"*", 1000).Iterator()
	var batch []string
	for name := range names.Vals(ctx) {
		batch = append(batch, name)
		if len(batch) < scanStep {
			continue
		}
		if err := v.visit(ctx, batch, visit); err != nil {
			return err
		}
		batch = nil
	}
	err := names.Err()
	if redis.HasErrorPrefix(err, "NOPERM") || redis.HasErrorPrefix(err, "unknown command") {
		return ErrScanForbidden
	}
	if err != nil {
		return fmt.Errorf("the store at %s: %w", v.client.Options().Addr, err)
	}
	return v.visit(ctx, batch, visit)
}

// visit reads the entries that Valkey has under some names.
func (v *valkey) visit(ctx context.Context, names []string, visit func(Item)) error {
	if len(names) == 0 {
		return nil
	}
	s := v.session(ctx)
	for i, value := range s.values(names...) {
		if value != "" {
			visit(Item{Key: strings.TrimPrefix(names[i], entryPrefix), Value: []byte(value)})
		}
	}
	return s.failure
}
