package history

import "sync"

const (
	maxQueued = 32 << 20 // bytes
	maxBatch  = 512 << 10
	// rowOverhead is about what a row takes in memory beside its item.
	rowOverhead = 320
)

// A queue holds rows until they are written, and counts those it has no room for.
type queue struct {
	mu   sync.Mutex
	rows []Row
	size int
	gap  Gap
}

func (r *Row) size() int { return cap(r.Item) + rowOverhead }

func (q *queue) add(row Row) {
	limit := maxQueued
	if !row.IsBatched { // no flood of refusals may crowd out what a person did
		limit *= 2
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.size+row.size() > limit {
		q.gap.add(row.Time)
		return
	}
	q.rows = append(q.rows, row)
	q.size += row.size()
}

// take returns the next batch, with the gap if there is one, and whether rows are left.
func (q *queue) take() ([]Row, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	count := 0
	for size := 0; count < len(q.rows) && size < maxBatch; count++ {
		size += q.rows[count].size()
		q.size -= q.rows[count].size()
	}
	batch := q.rows[:count:count]
	q.rows = q.rows[count:]
	if len(q.rows) == 0 {
		q.rows = nil
	}
	if q.gap.Lost > 0 {
		batch = append(batch, q.gap.row())
		q.gap = Gap{}
	}
	return batch, len(q.rows) > 0
}

// count says how many rows are not written, those of the gap included.
func (q *queue) count() int64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return int64(len(q.rows)) + q.gap.Lost
}

// asGap returns the gap that would stand for all that is not written, with the rows that were taken.
func (q *queue) asGap(taken []Row) Gap {
	q.mu.Lock()
	defer q.mu.Unlock()
	gap := q.gap
	for _, rows := range [][]Row{taken, q.rows} {
		for i := range rows {
			gap.addRow(&rows[i])
		}
	}
	return gap
}
