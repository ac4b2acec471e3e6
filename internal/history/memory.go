package history

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
)

// maxInMemory bounds a history in memory, whatever its limits say.
const maxInMemory = 16 << 20

// Memory is a [Log] that lasts as long as the process. Its zero value is ready to use.
type Memory struct {
	mu     sync.Mutex
	rows   []Row
	size   int64
	serial int64
}

// Add adds one row.
func (m *Memory) Add(row Row) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.serial++
	row.serial = m.serial
	m.rows = append(m.rows, row)
	m.size += int64(len(row.Item))
	if m.size > maxInMemory {
		m.shrinkTo(maxInMemory * 3 / 4)
	}
}

// Append implements [Log].
func (m *Memory) Append(_ context.Context, rows []Row) error {
	for _, row := range rows {
		m.Add(row)
	}
	return nil
}

// Deliver implements [Log]. It never fails, so no batch comes twice.
func (m *Memory) Deliver(ctx context.Context, batch Batch) error { return m.Append(ctx, batch.Rows) }

// Maintain implements [Log].
func (m *Memory) Maintain(_ context.Context, now time.Time, limits Limits) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	oldest := now.Add(-cmp.Or(limits.Keep, DefaultKeep))
	m.remove(func(r *Row) bool { return r.Time.Before(oldest) })
	m.shrinkTo(cmp.Or(limits.Max, DefaultMax))
	return false, nil
}

func (m *Memory) shrinkTo(size int64) {
	m.remove(func(r *Row) bool { return m.size > size && r.IsBatched })
	m.remove(func(*Row) bool { return m.size > size })
}

func (m *Memory) remove(isDue func(*Row) bool) {
	kept := m.rows[:0]
	for i := range m.rows {
		if isDue(&m.rows[i]) {
			m.size -= int64(len(m.rows[i].Item))
			continue
		}
		kept = append(kept, m.rows[i])
	}
	clear(m.rows[len(kept):])
	m.rows = kept
}

func (m *Memory) all() []Row {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.rows)
}

// Page implements [Reader].
func (m *Memory) Page(_ context.Context, filter Filter) (Page, error) {
	p, err := newPager(filter)
	if err != nil {
		return Page{}, err
	}
	p.add(m.all())
	return p.page(), nil
}

// Story implements [Reader].
func (m *Memory) Story(_ context.Context, id string, maySee Guard) ([]Row, error) {
	unread := m.all()
	return story(id, maySee, func([]string) ([]Row, error) {
		found := unread
		unread = nil
		return found, nil
	})
}

// Overview implements [Reader].
func (m *Memory) Overview(_ context.Context, period Period) (Overview, error) {
	s, err := newSummary(period, time.Time{})
	if err != nil {
		return Overview{}, err
	}
	s.addRows(m.all())
	return s.finish(), nil
}
