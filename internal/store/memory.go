package store

import (
	"context"
	"crypto/rand"
	"iter"
	"sync"
	"time"

	"github.com/tidwall/btree"

	"toolgate.example/toolgate/internal/history"
)

// Memory returns a store that lasts as long as the process.
func Memory(now func() time.Time) Store {
	return &memory{now: now, table: table{entries: &memoryTree{}, expiries: &memoryTree{}, id: rand.Text()}}
}

type memory struct {
	now func() time.Time

	mu     sync.Mutex
	table  table
	closed bool

	history history.Memory
}

func (m *memory) Update(ctx context.Context, _ string, change func(Tx) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return errClosed
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	m.table.now = m.now()
	if err := m.table.apply(m.table.expired()); err != nil {
		return err
	}
	writes, rows, err := runRecording(m.table, change)
	if err != nil {
		return err
	}
	if err := m.table.apply(writes); err != nil {
		return err
	}
	return m.history.Append(ctx, rows)
}

func (m *memory) History() history.Log { return &m.history }

func (m *memory) View(ctx context.Context, read func(Tx) error) error {
	return m.Update(ctx, "", readOnly(read))
}

func (m *memory) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.closed = true
	return nil
}

type memoryTree struct{ sorted btree.Map[string, []byte] }

func (t *memoryTree) Get(key []byte) []byte {
	value, _ := t.sorted.Get(string(key))
	return value
}

func (t *memoryTree) Put(key, value []byte) error {
	t.sorted.Set(string(key), value)
	return nil
}

func (t *memoryTree) Delete(key []byte) error {
	t.sorted.Delete(string(key))
	return nil
}

func (t *memoryTree) From(key []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		t.sorted.Ascend(string(key), func(key string, value []byte) bool { return yield([]byte(key), value) })
	}
}
