package store

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"toolgate.example/toolgate/internal/history"
)

// Memory returns a store that lasts as long as the process.
func Memory(now func() time.Time) Store {
	return &memory{now: now, table: table{entries: &tree{}, expiries: &tree{}, id: rand.Text()}}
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
	m.table.apply(m.table.expired())
	writes, rows, err := runRecording(m.table, change)
	if err != nil {
		return err
	}
	m.table.apply(writes)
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
