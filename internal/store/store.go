package store

import (
	"context"
	"time"

	"toolgate.example/toolgate/internal/history"
)

// Ordered starts the keys that [Tx.List] and [Tx.Count] can find.
const Ordered = "i/"

// A Store is safe for concurrent use. While it is down, full or locked, its
// transactions fail, and it comes back by itself.
type Store interface {
	// Update applies all that change wrote or, if that returns an error, none
	// of it. change may run several times. Transactions with the same scope
	// tend to touch the same keys. After an error that is not change's own, the
	// writes may or may not have been applied.
	Update(ctx context.Context, scope string, change func(Tx) error) error
	// View is for reading alone. Its reads need not be of one moment.
	View(ctx context.Context, read func(Tx) error) error
	Close() error
}

// A Tx is one transaction. A read that fails returns nothing, and the
// transaction then fails with that cause.
type Tx interface {
	// Now is the store's clock, and StoreID tells this store from any other.
	Now() time.Time
	StoreID() string

	// Get returns nil if the key is absent or has expired. It sees the
	// transaction's own writes, and the value is the caller's to keep.
	Get(key string) []byte
	// Put keeps a value that is not empty until expires, or for ever if that is zero.
	Put(key string, value []byte, expires time.Time)
	Delete(key string)
	// Record adds a row to the history, if the transaction commits.
	Record(row history.Row)

	// List returns, in order, the first items with from <= key < to. List and
	// Count need not see the transaction's own writes, and are not guarded
	// against those of others. Count may include expired keys, and stops at limit.
	List(from, to string, limit int) []Item
	Count(from, to string, limit int) int
}

// An Item is a key and its value.
type Item struct {
	Key   string
	Value []byte
}
