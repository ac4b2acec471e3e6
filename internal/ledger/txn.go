package ledger

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"toolgate.example/toolgate/internal/store"
)

// never is the expiry of what is kept for good.
var never time.Time

// A txn is a transaction that reads and writes records.
type txn struct {
	store.Tx
	bytesLoaded int
	// err says that a record is damaged. That fails the transaction, since to
	// take the record for absent could run a call twice.
	err error
}

func (l *Ledger) update(ctx context.Context, scope string, change func(*txn) error) error {
	return l.store.Update(ctx, scope, withRecords(change))
}

func (l *Ledger) view(ctx context.Context, read func(*txn) error) error {
	return l.store.View(ctx, withRecords(read))
}

func withRecords(use func(*txn) error) func(store.Tx) error {
	return func(raw store.Tx) error {
		tx := &txn{Tx: raw}
		err := use(tx)
		return cmp.Or(tx.err, err)
	}
}

// load returns nil if there is no such record.
func load[T any](tx *txn, key string) *T {
	data := tx.Get(key)
	if data == nil {
		return nil
	}
	tx.bytesLoaded += len(data)
	record := new(T)
	if err := json.Unmarshal(data, record); err != nil {
		tx.err = fmt.Errorf("the record %s is damaged", key)
	}
	return record
}

// loadList is load for a record that is a list.
func loadList[T any](tx *txn, key string) []T {
	list := load[[]T](tx, key)
	if list == nil {
		return nil
	}
	return *list
}

func save[T any](tx *txn, key string, record T, expires time.Time) {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false) // a person is shown the arguments as they were sent
	if err := encoder.Encode(record); err != nil {
		tx.err = err
		return
	}
	tx.Put(key, data.Bytes(), expires)
}
